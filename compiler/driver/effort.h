#pragma once

#include "compiler/driver/constants.h"
#include "compiler/plan/plan.h"

namespace millrace {

/// Whether a job is sure to do so little that optimising it would take longer than running it: its files are known and
/// small, and none of its loops can go on for longer than its data. `heldBytes` are in its variables already.
[[nodiscard]] bool isBrief(const tree::Program& program, const plan::Plan& plan, Constants& constants,
                           std::size_t heldBytes);

}  // namespace millrace
