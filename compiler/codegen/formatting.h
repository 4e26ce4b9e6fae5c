#pragma once

// Values as text. Records and containers are JSON.

#include "compiler/codegen/builder.h"

namespace millrace::codegen {

/// Appends `value`, as `print` shows it, to the string at `text`.
void appendText(Builder& b, llvm::Value* text, llvm::Value* value, Type type);
/// The same, as a new string.
[[nodiscard]] llvm::Value* toText(Builder& b, llvm::Value* value, Type type);
/// `"name":`
[[nodiscard]] std::string jsonLabel(const std::string& name);

}  // namespace millrace::codegen
