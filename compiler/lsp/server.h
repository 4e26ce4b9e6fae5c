#pragma once

namespace millrace::lsp {

/// Answers an editor on standard input and output, and gives the exit status. It needs a large stack.
[[nodiscard]] int serve();

}  // namespace millrace::lsp
