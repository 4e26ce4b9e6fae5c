#pragma once

#include "compiler/plan/stages.h"

namespace millrace::optimize {

/// The columns that `block` can look at through its last parameter, which is a row or a group's rows.
[[nodiscard]] plan::Columns columnsRead(const tree::Function& block);

/// Stops `block` from computing columns that nobody reads.
///
/// Ensures: it emits zeros in their place, but for those whose expressions have effects.
void pruneEmits(tree::Program& program, tree::Function& block, const plan::Columns& wanted);

}  // namespace millrace::optimize
