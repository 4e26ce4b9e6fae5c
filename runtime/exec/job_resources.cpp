// The threads, stacks, memory and signals that a job runs with.

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "runtime/abi/tuning.h"
#include "runtime/exec/interruption.h"
#include "runtime/exec/run_job.h"
#include "runtime/memory/large_stack.h"
#include "runtime/spill/budget.h"

namespace millrace::rt {
namespace {

/// Lets tests make a small input cross every boundary that a large one would.
void shrinkIfAsked() {
  if (const auto asked = numberInEnvironment("MILLRACE_MORSEL_BYTES")) {
    const std::size_t bytes = std::min(*asked, tuning().morselBytes);
    tuning() = {.morselBytes = bytes,
                .rangeBytes = 4 * bytes,
                .scatterBytes = 16 * bytes,
                .foldCacheBytes = 4 * bytes,
                .foldTableBytes = 64 * bytes,
                .foldWindowRows = bytes,
                .joinTableBytes = 4 * bytes};
  }
  tuning().spillBudget = numberInEnvironment("MILLRACE_SPILL_BYTES");
  if (tuning().spillBudget) tuning().slowDiskBytesPerSecond = std::numeric_limits<double>::max();
}

/// Gives the number of threads, of which each needs some blocks to itself.
int fitToMemory(const JobOptions& options) {
  memoryLimit() = std::min(memoryLimit(), options.memory.value_or(memoryLimit()));
  const std::size_t threads = std::clamp<std::size_t>(memoryLimit() / 2 / kThreadBytes, 1,
                                                      options.threads.value_or(tbb::info::default_concurrency()));
  tuning().foldTableBytes = std::min(tuning().foldTableBytes, spillBudget() / 8 / threads);
  return static_cast<int>(threads);
}

}  // namespace

void runAsJob(const JobOptions& options, const std::function<void()>& work) {
  handleSignals();
  shrinkIfAsked();
  runOnLargeStack([&] { runWithThreads(fitToMemory(options), work); });
}

std::optional<std::size_t> numberInEnvironment(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? std::nullopt : std::optional(std::max<std::size_t>(std::strtoull(text, nullptr, 10), 1));
}

void runWithThreads(std::optional<int> threads, const std::function<void()>& work) {
  const int count = threads.value_or(tbb::info::default_concurrency());
  const tbb::global_control parallelism(tbb::global_control::max_allowed_parallelism, static_cast<std::size_t>(count));
  // For every thread alike, so that how deep a function can recurse does not depend on where it runs.
  const tbb::global_control stacks(tbb::global_control::thread_stack_size, kLargeStackBytes);
  tbb::task_arena(count).execute(work);
}

}  // namespace millrace::rt
