#pragma once

#include "compiler/driver/constants.h"
#include "compiler/plan/plan.h"

namespace millrace {

/// Quick code takes a fifth of the time to compile, and about three times as long to run.
enum class Effort : std::uint8_t {
  Quick,
  /// Optimising would not pay within one run, so it waits until the same code is run again.
  QuickAtFirst,
  Full,
};

/// Less than Full only if the job's files are known, and it has no loop or recursion without a bound.
/// `heldBytes` are in its variables already.
[[nodiscard]] Effort effortFor(const tree::Program& program, const plan::Plan& plan, Constants& constants,
                               std::size_t heldBytes);

}  // namespace millrace
