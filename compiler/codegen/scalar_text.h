// Values of fixed size, such as numbers, to and from text.
#pragma once

#include "compiler/codegen/codec.h"

namespace millrace::codegen {

/// The room that writeScalar needs, with a separator after it.
inline constexpr std::int64_t kScalarBytes = 48;

/// An optional, which is absent unless `text` spells a value of `type`.
[[nodiscard]] llvm::Value* parseScalar(Builder& b, llvm::Value* text, Type type);
void writeScalar(Builder& b, const Cursor& cursor, llvm::Value* value, Type type);
void writeJsonScalar(Builder& b, const Cursor& cursor, llvm::Value* value, Type type);

}  // namespace millrace::codegen
