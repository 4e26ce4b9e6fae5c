#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "runtime/abi/error.h"
#include "runtime/abi/linkage.h"
#include "runtime/memory/block_writer.h"
#include "runtime/memory/heap.h"

namespace millrace::rt {

struct Job;
class FoldTable;

/// What one thread needs to run generated code. It is the first argument of every generated function.
struct alignas(64) Task {
  Heap heap;
  BlockWriter output;
  /// Which row or group of the morsel is being worked on. Only an error reads it.
  std::int64_t row = 0;
  /// Starts at the morsel's number in the input, shifted left by 32. Counting on from there orders all of a stage's
  /// rows.
  std::int64_t position = 0;
  /// Between the fields of rows that are written as text.
  char separator = ',';
  /// Whether a row of nothing but separators is marked, so that readers do not skip it.
  bool marksBlankRows = true;
  /// For bytes that are needed only until the next row.
  Block scratch;
  bool isSmallShuffle = false;
  FoldTable* fold = nullptr;
  /// A recursive function refuses to run too deep, or with the stack below this.
  std::int64_t callDepth = 0;
  const char* stackLimit = nullptr;
  /// Set when the stage needs no more from this task, and polled in unbounded loops.
  std::atomic<bool> cancelled = false;
  /// What blocks printed, held until the morsel's turn comes.
  std::string printed;
  /// Null in a worker: only top-level code starts stages.
  Job* job = nullptr;
};

/// Stops the job with `message`.
[[noreturn]] void raise(Site site, const std::string& message);

}  // namespace millrace::rt
