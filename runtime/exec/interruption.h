// Ctrl-C and other signals.
#pragma once

#include <atomic>
#include <exception>

#include "runtime/abi/linkage.h"

namespace millrace::rt {

struct Interrupted : std::exception {};

/// From now on Ctrl-C makes a job throw Interrupted, and leaves the process alive. Three that go unanswered end it.
void surviveCtrlC();
/// Forgets any that has come.
void clearInterruption();
/// Makes signals remove a job's staged files, and say so, before they end the process.
void handleSignals();

extern std::atomic<int> pendingInterruptions;
[[noreturn]] void raiseInterrupted();

/// In every loop of code that is compiled for the prompt.
MR_INLINE void rt_poll_interruption() {
  if (pendingInterruptions.load(std::memory_order_relaxed) != 0) [[unlikely]]
    raiseInterrupted();
}

}  // namespace millrace::rt
