#pragma once

#include <cstddef>

namespace millrace::rt {

/// What a job may hold in Blocks: at most 80% of what the machine and its container allow. Past that the kernel would
/// soon kill the process without a word, so allocation fails instead. Set it, if at all, before a job starts.
[[nodiscard]] std::size_t& memoryLimit();

}  // namespace millrace::rt
