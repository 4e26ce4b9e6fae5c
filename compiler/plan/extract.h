#pragma once

#include <vector>

#include "compiler/plan/plan.h"

namespace millrace::plan {

/// Copies the `main` of `from` and all that it can reach into an empty program and plan, which can then be optimised
/// while the originals stay as they are. Global variables are shared, and it gives those that it met.
std::vector<const tree::Variable*> extract(const tree::Program& from, tree::Program& program, Plan& plan);

}  // namespace millrace::plan
