#pragma once

#include "compiler/diagnostics/diagnostics.h"
#include "compiler/syntax/ast.h"

namespace millrace {

/// Parses `text`, which is a whole file or a run of whole declarations in one.
///
/// Ensures: if no error was added, the tree is complete, and shallow enough to walk by recursion.
[[nodiscard]] ast::Script parse(Span text, Diagnostics& diagnostics);

}  // namespace millrace
