#pragma once

#include <optional>
#include <vector>

#include "compiler/codegen/builder.h"

namespace millrace::codegen {

/// A fold's key of a few short columns, with each at a fixed place in four words.
///
/// It is put together in registers. An encoded key is stored a few bytes at a time and then loaded as words, and the
/// processor stalls on each such load for longer than the rest of the look-up takes.
class PackedKey {
 public:
  /// None if keys of that record type would seldom fit.
  [[nodiscard]] static std::optional<PackedKey> of(Type key);

  [[nodiscard]] llvm::Value* fits(Builder& b, llvm::Value* key) const;
  /// The words of a key that fits.
  [[nodiscard]] Values pack(Builder& b, llvm::Value* key) const;
  /// Its strings are borrowed from `words`.
  [[nodiscard]] llvm::Value* unpack(Builder& b, llvm::Value* words) const;

 private:
  /// In bytes. A column's tag is 0 for null, and otherwise one more than the size of any string.
  struct Place {
    Type type;
    unsigned offset;
    unsigned size;
    unsigned tagOffset;
  };

  std::vector<Place> places_;
};

}  // namespace millrace::codegen
