// How the limit on memory is shared out.
#pragma once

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

/// Between stages, all rows are spilled past this.
inline constexpr std::size_t kIdleTenths = 5;
/// Those that a stage is collecting are spilled past this.
inline constexpr std::size_t kCollectingTenths = 6;
/// And past this, even those of a morsel that has not ended.
inline constexpr std::size_t kUrgentTenths = 8;

/// To spill fewer bytes would free too little.
[[nodiscard]] inline std::size_t leastSpillBytes() { return spillBudget() / 16; }
/// What a merge reads at a time, and what it may carry over besides.
[[nodiscard]] inline std::size_t mergeBytes() { return spillBudget() / 8; }

}  // namespace millrace::rt
