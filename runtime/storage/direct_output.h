#pragma once

// Outputs that cannot be staged, and go straight to their reader.

#include <memory>
#include <string>
#include <string_view>

#include "runtime/storage/output.h"

namespace millrace::rt {

/// One that the process was started with. Errors call it `name`.
[[nodiscard]] std::unique_ptr<Output> openDescriptor(int number, std::string_view name);
/// A device or a named pipe.
[[nodiscard]] std::unique_ptr<Output> openSpecialFile(const std::string& path);

}  // namespace millrace::rt
