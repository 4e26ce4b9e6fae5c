#pragma once

#include "compiler/codegen/builder.h"

namespace millrace::codegen {

/// The value of a CSV field, borrowed. Stops the job if `text` is not of `type`. `column` is its packed rt::Shape.
[[nodiscard]] llvm::Value* parseField(Builder& b, llvm::Value* text, Type type, llvm::Value* column, bool isGuessed);

/// The same, where a number's column may have nulls at random, at a small price if it has none.
[[nodiscard]] llvm::Value* parseFieldWithoutBranch(Builder& b, llvm::Value* text, Type type, llvm::Value* column,
                                                   bool isGuessed);

/// The value of the rt::Cell at `address`. It is owned if it holds a container, and its strings are borrowed.
[[nodiscard]] llvm::Value* loadCell(Builder& b, llvm::Value* address, Type type);

}  // namespace millrace::codegen
