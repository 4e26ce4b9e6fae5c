// Values as a record's payload holds them, which compiler/codegen/codec.cpp describes.
#pragma once

#include "runtime/abi/shape.h"
#include "runtime/columns/buffer.h"
#include "runtime/columns/cell.h"
#include "runtime/shuffle/codec.h"

namespace millrace::rt {

/// Builds the bytes of a nested value.
class PayloadWriter {
 public:
  void clear() {
    size_ = 0;
    if (capacity_ > kBlockBytes) *this = {};
  }
  /// Whether an optional is null, or whether a container has another entry.
  void putFlag(bool flag) { endAt(rt_put_byte(room(1), flag ? 1 : 0)); }

  /// The cell is null only if the shape is optional.
  [[gnu::always_inline]] void put(const Shape& shape, Cell cell) {
    constexpr std::size_t kFixedBytes = 24;
    const bool isText = shape.kind >= Shape::Kind::String && !cell.isNull();
    char* out = room(kFixedBytes + (isText ? static_cast<std::size_t>(cell.high) : 0));
    if (shape.isOptional) out = rt_put_byte(out, cell.isNull() ? 1 : 0);
    endAt(cell.isNull() ? out : putPresent(out, shape.kind, cell));
  }

  /// Good until the next change.
  [[nodiscard]] std::string_view bytes() { return {room(0) - size_, size_}; }

 private:
  [[gnu::always_inline]] static char* putPresent(char* out, Shape::Kind kind, Cell cell) {
    switch (kind) {
      case Shape::Kind::Bool: return rt_put_byte(out, cell.low);
      case Shape::Kind::Int:
      case Shape::Kind::Date:
      case Shape::Kind::Timestamp: return rt_put_int(out, cell.low);
      case Shape::Kind::Float: return rt_put_float(out, std::bit_cast<double>(cell.low));
      case Shape::Kind::Decimal: return rt_put_decimal(out, std::bit_cast<Decimal>(cell));
      case Shape::Kind::String: return rt_put_text(out, textOf(cell));
      case Shape::Kind::List:
      case Shape::Kind::Set:
      case Shape::Kind::Dict:
      case Shape::Kind::Record:
      case Shape::Kind::Tuple: return rt_put_bytes(out, textOf(cell));
    }
    std::unreachable();
  }

  [[gnu::always_inline]] char* room(std::size_t more) {
    if (size_ + more >= capacity_) [[unlikely]]
      grow(more);
    return buffer_.data() + size_;
  }
  [[gnu::noinline]] void grow(std::size_t more) {
    if (size_ + more > Str::kMaxSize) throw JobError("a nested value is larger than the limit of 2 GiB");
    capacity_ = (2 * (size_ + more)) + kPadding;
    buffer_.reserve(capacity_, size_);
  }
  void endAt(const char* end) { size_ = static_cast<std::size_t>(end - buffer_.data()); }

  Buffer<char> buffer_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace millrace::rt
