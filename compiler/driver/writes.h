// What the compiler can tell of a script's `write`s, for a `read` that may take its columns from one.
#pragma once

#include "compiler/driver/constants.h"
#include "compiler/plan/plan.h"

namespace millrace {

/// Whether one of `patterns` would find what `write` makes; nothing if its path is not known yet. Throws rt::JobError.
[[nodiscard]] std::optional<bool> isFoundBy(const plan::Sink& write, const Constants::Value& patterns,
                                            Constants& constants);

}  // namespace millrace
