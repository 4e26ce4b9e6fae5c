#pragma once

#include <string>

#include "compiler/check/library.h"
#include "compiler/diagnostics/diagnostics.h"
#include "compiler/plan/plan.h"
#include "compiler/syntax/ast.h"
#include "compiler/tree/tree.h"

namespace millrace::check {

/// Resolves and types `script`, filling `program` and `plan`. They mean nothing if an error was added.
void checkScript(const ast::Script& script, Span whole, const std::string& scriptDir, Library& library,
                 tree::Program& program, plan::Plan& plan, Diagnostics& diagnostics);

}  // namespace millrace::check
