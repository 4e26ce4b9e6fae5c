#pragma once

#include <span>

#include "compiler/tree/tree.h"

namespace millrace::optimize {

/// Builds each container of constants in `functions` once, as the job starts, so that `x in {"a", "b"}` in a block is
/// only a look-up. Containers are copied when changed, so nothing can tell.
void hoistConstants(tree::Program& program, std::span<tree::Function* const> functions);

}  // namespace millrace::optimize
