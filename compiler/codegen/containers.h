#pragma once

// Lists, sets and dicts. A `container` is the pointer itself; a `place` is the address of one that may be changed.

#include "compiler/codegen/builder.h"

namespace millrace::codegen {

[[nodiscard]] llvm::Value* sizeOf(Builder& b, llvm::Value* container, Type type);
/// The address of a list's item, or of the entry with that number.
[[nodiscard]] llvm::Value* entryAt(Builder& b, llvm::Value* container, Type type, llvm::Value* number);
/// The address of the value in a dict's entry.
[[nodiscard]] llvm::Value* valueAt(Builder& b, llvm::Value* dict, Type type, llvm::Value* number);
/// Visits the entries in order, borrowed.
void forEachEntry(Builder& b, llvm::Value* container, Type type, llvm::function_ref<void(llvm::Value*)> visit);

/// The number of the set's or dict's entry for `key`, or -1.
[[nodiscard]] llvm::Value* findEntry(Builder& b, llvm::Value* dict, Type type, llvm::Value* key);
/// Makes the container unique, so that it can be changed, and gives it.
llvm::Value* makeUnique(Builder& b, llvm::Value* place, Type type);
/// The number of the entry for `key` in a set or dict that is then unique. A new entry's value is zero.
llvm::Value* findOrAddEntry(Builder& b, llvm::Value* place, Type type, llvm::Value* key);
/// Appends, adds or overwrites, taking over `entry`.
void addEntry(Builder& b, llvm::Value* place, Type type, llvm::Value* entry);

}  // namespace millrace::codegen
