// How the limit on memory is shared out.
#pragma once

#include <tbb/task_arena.h>

#include <cstddef>

#include "runtime/abi/tuning.h"
#include "runtime/memory/block.h"
#include "runtime/memory/memory_limit.h"

namespace millrace::rt {

[[nodiscard]] inline std::size_t spillBudget() { return tuning().spillBudget.value_or(memoryLimit()); }

/// Whether the blocks in use, and `more` bytes, take over so many tenths of the budget.
[[nodiscard]] inline bool usesOver(std::size_t tenths, std::size_t more = 0) {
  return memoryInUse() + more > spillBudget() / 10 * tenths;
}

/// The blocks that a thread works in, however little there is to do.
inline constexpr std::size_t kThreadBytes = std::size_t{12} << 20;

/// Whether rows that wait between stages must be spilled, so that the next stage has half of the budget for its rows.
[[nodiscard]] inline bool crowdsNextStage() {
  return usesOver(5, kThreadBytes * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()));
}

/// The rows that a stage is collecting are spilled past this.
inline constexpr std::size_t kCollectingTenths = 6;
/// And past this, even those of a morsel that has not ended.
inline constexpr std::size_t kUrgentTenths = 8;

/// To spill fewer bytes would free too little.
[[nodiscard]] inline std::size_t leastSpillBytes() { return spillBudget() / 16; }
/// What a merge reads at a time, and what it may carry over besides.
[[nodiscard]] inline std::size_t mergeBytes() { return spillBudget() / 8; }

}  // namespace millrace::rt
