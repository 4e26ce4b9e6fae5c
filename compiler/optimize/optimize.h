#pragma once

#include "compiler/diagnostics/diagnostics.h"
#include "compiler/plan/stages.h"

namespace millrace::optimize {

/// Runs every pass, in order, on a script that has no errors.
///
/// Ensures: unless an error was added, `program` is ready for code generation.
[[nodiscard]] plan::Schedule optimize(tree::Program& program, const plan::Plan& plan, Diagnostics& diagnostics);

}  // namespace millrace::optimize
