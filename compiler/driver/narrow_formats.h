#pragma once

#include "compiler/driver/constants.h"
#include "compiler/plan/plan.h"

namespace millrace {

/// Rules out the formats that a `read` or `write` cannot have, by its `format=` or the end of its path, so that no code
/// is compiled for them. It leaves the tables before `firstId` alone.
void narrowFormats(plan::Plan& plan, Constants& constants, std::int64_t firstId = 0);

/// After that: those that the job may need.
[[nodiscard]] std::set<rt::Plugin> pluginsOf(const plan::Plan& plan);

}  // namespace millrace
