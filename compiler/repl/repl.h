#pragma once

#include <string>
#include <vector>

namespace millrace::repl {

/// Takes entries from standard input until it ends, and gives the exit status. `jobWords` are the options of every
/// entry, after the name to show in help. It needs a large stack.
[[nodiscard]] int run(const std::vector<std::string>& jobWords);

}  // namespace millrace::repl
