#pragma once

#include "compiler/diagnostics/diagnostics.h"
#include "compiler/plan/stages.h"

namespace millrace::optimize {

/// Decides how the plan runs: which columns are read, which reducers become folds, which tables are kept, and which
/// steps share a loop. Reports each combiner that it cannot prove and that is not marked `@associative`.
[[nodiscard]] plan::Schedule schedule(tree::Program& program, const plan::Plan& plan, Diagnostics& diagnostics);

}  // namespace millrace::optimize
