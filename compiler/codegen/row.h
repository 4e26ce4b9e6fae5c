#pragma once

#include "compiler/codegen/builder.h"

namespace millrace::codegen {

/// A row of more columns, or a fold of more accumulators, stays in memory and is worked on by calls.
inline constexpr std::size_t kWidestInRegisters = 24;

/// A row in memory, which is how steps hand rows on. A narrow one dissolves into registers once the steps are inlined.
/// A wide one stays in memory and its fields are worked on by calls, since the time to compile a function with hundreds
/// of live values grows as their square.
class Row {
 public:
  Row(Builder& b, Type type, llvm::Value* address) : b_(b), type_(type), address_(address) {}
  /// A new one, with nothing in it yet.
  Row(Builder& b, Type type) : Row(b, type, b.slot(b.module.typeOf(type))) {}

  [[nodiscard]] static bool isWide(Type type) { return type->parts.size() > kWidestInRegisters; }

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] llvm::Value* address() const { return address_; }
  [[nodiscard]] llvm::Value* addressOf(std::size_t column) const;
  [[nodiscard]] llvm::Value* get(std::size_t column) const { return b_.load(type_->parts[column], addressOf(column)); }
  void set(std::size_t column, llvm::Value* value) const { b_.store(addressOf(column), value); }
  void setZero(std::size_t column) const { set(column, b_.module.zero(type_->parts[column])); }

  /// Runs `body` on the column's address, followed by `arguments`. For a wide row it is a function that is shared by
  /// all columns of the type, so it must depend on nothing else but `name`.
  void forColumn(std::size_t column, const std::string& name, Values arguments,
                 llvm::function_ref<void(Builder&, const Values&)> body) const;

 private:
  Builder& b_;
  Type type_;
  llvm::Value* address_;
};

}  // namespace millrace::codegen
