#pragma once

#include <string>

#include "compiler/check/check.h"
#include "compiler/codegen/style.h"

namespace millrace {

/// A text that is the same only if the generated code would be, for an optimised program.
[[nodiscard]] std::string identityOf(const std::deque<check::Module>& modules, const tree::Program& program,
                                     const plan::Plan& plan, const codegen::Style& style);

}  // namespace millrace
