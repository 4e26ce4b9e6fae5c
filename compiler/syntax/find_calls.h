#pragma once

#include <vector>

#include "compiler/syntax/ast.h"

namespace millrace::ast {

/// At any depth, in its statements and their expressions.
[[nodiscard]] std::vector<const Call*> callsIn(const Body& body);

}  // namespace millrace::ast
