#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/codegen/unit.h"

namespace millrace {

/// A script without parameters. `functions` is LLVM assembly that defines `void @script(ptr %task)`.
/// It may call `helpers` and `puts`, and use the string constants `@hello` and `@site`.
codegen::Unit unitOf(std::string_view functions, const std::vector<std::string>& helpers = {});

/// Prints "hello", then stops with an index out of range, two calls deep in generated code.
codegen::Unit failingUnit();

}  // namespace millrace
