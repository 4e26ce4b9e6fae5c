#pragma once

#include "compiler/tree/tree.h"

namespace millrace::optimize {

/// Decides ownership. Reading a variable, or a part of one, only borrows its value; this pass finds where the variable
/// might change while the value is still in use, and takes a reference there.
///
/// Requires: while a `var` parameter stands for a place, nothing reads that place by another name.
/// Ensures: a borrowed value outlasts its use, so code generation need only release what it owns.
void insertCopies(tree::Program& program, tree::Function& function);

}  // namespace millrace::optimize
