#pragma once

#include <cstddef>
#include <functional>

namespace millrace::rt {

/// Only the pages that are touched cost memory.
inline constexpr std::size_t kLargeStackBytes = std::size_t{256} << 20;

/// Runs `work` on a thread whose stack is large enough for the deepest script, and waits. Exceptions pass through.
void runOnLargeStack(const std::function<void()>& work);

}  // namespace millrace::rt
