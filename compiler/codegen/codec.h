#pragma once

// Values of any type as the bytes of a record, built from the pieces in runtime/shuffle/codec.h.

#include "compiler/codegen/builder.h"

namespace millrace::codegen {

enum class Encoding : std::uint8_t {
  Payload,
  /// In these two, bytes compare as the values do, and null comes last.
  AscendingKey,
  DescendingKey,
};

/// The most bytes that `value` can take.
[[nodiscard]] llvm::Value* encodedBound(Builder& b, llvm::Value* value, Type type, Encoding encoding);

/// Whether decoding an ascending key gives the very value back, which -0.0 and NaNs do not.
[[nodiscard]] inline bool survivesAsKey(Type type) { return !type->contains(Kind::Float); }

/// A position in a record, which moves on as it is written or read.
class Cursor {
 public:
  Cursor(Builder& b, llvm::Value* start) : b_(b), address_(b.slotWith(start)) {}
  /// The cursor whose address() this is.
  [[nodiscard]] static Cursor at(Builder& b, llvm::Value* address) { return {address, b}; }

  [[nodiscard]] llvm::Value* position() const { return b_.loadPointer(address_); }
  /// For runtime functions that advance it themselves.
  [[nodiscard]] llvm::Value* address() const { return address_; }
  void moveTo(llvm::Value* position) const { b_.store(address_, position); }
  /// Calls a runtime function that takes the position, then `arguments`, and gives the next position.
  void put(std::string_view helper, Values arguments) const;

  void encode(llvm::Value* value, Type type, Encoding encoding) const;
  /// An owned value, whose strings may be borrowed from the record. Descending keys cannot be decoded.
  [[nodiscard]] llvm::Value* decode(Type type, Encoding encoding) const;
  /// Needs no task.
  void skipAscendingKey(Type type) const;

 private:
  Cursor(llvm::Value* address, Builder& b) : b_(b), address_(address) {}

  void putFlag(llvm::Value* flag) const;
  [[nodiscard]] llvm::Value* getFlag() const;

  Builder& b_;
  llvm::Value* address_;
};

}  // namespace millrace::codegen
