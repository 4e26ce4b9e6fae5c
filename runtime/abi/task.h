#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "runtime/abi/error.h"
#include "runtime/abi/linkage.h"
#include "runtime/memory/block_writer.h"
#include "runtime/memory/heap.h"

namespace millrace::rt {

class Job;
class FoldTable;

/// What one thread needs to run generated code. It is the first argument of every generated function.
struct alignas(64) Task {
  Heap heap;
  BlockWriter output;
  /// Which row or group of the morsel is being worked on. Only an error reads it.
  std::int64_t row = 0;
  /// The morsel's number in the input, shifted left by 32. With `row`, it orders all rows of a stage.
  std::int64_t morselPosition = 0;
  FoldTable* fold = nullptr;
  /// A recursive function refuses to run with the stack below this.
  const char* stackLimit = nullptr;
  /// Set when the stage needs no more from this task, and polled in unbounded loops.
  std::atomic<bool> cancelled = false;
  /// What blocks printed, held until the morsel's turn comes.
  std::string printed;
  Job* job = nullptr;
};

/// Stops the job with `message`.
[[noreturn]] void raise(Site site, const std::string& message);

}  // namespace millrace::rt
