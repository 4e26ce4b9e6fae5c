#pragma once

// Values as text. Records and containers are JSON.

#include "compiler/codegen/row.h"

namespace millrace::codegen {

/// Appends `value`, as `print` shows it, to the string at `text`.
void appendText(Builder& b, llvm::Value* text, llvm::Value* value, Type type);
/// The same, as a new string.
[[nodiscard]] llvm::Value* toText(Builder& b, llvm::Value* value, Type type);
/// Writes a row to the task's output as CSV, with the task's separator.
void writeCsvRow(Builder& b, const Row& row);

}  // namespace millrace::codegen
