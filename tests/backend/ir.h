#pragma once

#include <initializer_list>
#include <string_view>

#include "compiler/codegen/unit.h"

namespace millrace {

/// A script without parameters. `functions` is LLVM assembly that defines `void @script(ptr %task)`.
/// It may call `helpers`, `puts` and `pow`, and use the string constants `@hello` and `@site`.
codegen::Unit unitOf(std::string_view functions, std::initializer_list<std::string_view> helpers = {});

/// Prints "hello", then stops with an index out of range, two calls deep in generated code.
codegen::Unit failingUnit();

}  // namespace millrace
