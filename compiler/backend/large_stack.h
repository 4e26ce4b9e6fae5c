#pragma once

#include <functional>

namespace millrace::backend {

/// Runs `work` on a thread whose stack is large enough for the deepest script, and waits. Exceptions pass through.
void runOnLargeStack(const std::function<void()>& work);

}  // namespace millrace::backend
