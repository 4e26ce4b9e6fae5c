// Types to and from the form in which the runtime knows them.
#pragma once

#include <string>

#include "compiler/tree/types.h"
#include "runtime/abi/shape.h"

namespace millrace::types {

/// A type without values, such as that of `null`, is taken for a string.
[[nodiscard]] rt::Shape shapeOf(Type type, std::string name = "");
[[nodiscard]] Type typeOf(const rt::Shape& shape);

}  // namespace millrace::types
