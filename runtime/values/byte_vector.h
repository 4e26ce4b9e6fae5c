#pragma once

// Tests on many bytes at once. They use the compiler's own vectors, so that inlined code gets the widest instructions
// of the machine that it is compiled for.

#include <bit>
#include <cstdint>
#include <cstring>

namespace millrace::rt {

/// `Width` bytes, up to 64, all of which must be readable. In a result, bit `i` is the answer for byte `i`.
template <int Width>
class ByteVector {
 public:
  [[gnu::always_inline]] explicit ByteVector(const char* bytes) { std::memcpy(&bytes_, bytes, Width); }

  [[nodiscard, gnu::always_inline]] std::uint64_t equalTo(unsigned char byte) const { return bits(bytes_ == byte); }
  [[nodiscard, gnu::always_inline]] std::uint64_t differentFrom(const ByteVector& other) const {
    return bits(bytes_ != other.bytes_);
  }
  /// Both ends are included.
  [[nodiscard, gnu::always_inline]] std::uint64_t between(unsigned char low, unsigned char high) const {
    return bits(bytes_ - low <= static_cast<unsigned char>(high - low));
  }
  [[nodiscard, gnu::always_inline]] std::uint64_t nonAscii() const { return bits(bytes_ >= 0x80); }
  /// The second and later bytes of UTF-8 characters.
  [[nodiscard, gnu::always_inline]] std::uint64_t continuations() const { return between(0x80, 0xBF); }

  /// Stores all the bytes, with `flip` xored into those from `low` to `high`.
  [[gnu::always_inline]] void storeFlipped(char* out, unsigned char low, unsigned char high, unsigned char flip) const {
    const Vector flipped = bytes_ - low <= static_cast<unsigned char>(high - low) ? bytes_ ^ flip : bytes_;
    std::memcpy(out, &flipped, Width);
  }

 private:
  using Vector [[gnu::vector_size(Width)]] = unsigned char;
  using Flags [[clang::ext_vector_type(Width)]] = bool;

  [[gnu::always_inline]] static std::uint64_t bits(const auto& answers) {
    return __builtin_bit_cast(unsigned _BitInt(Width), __builtin_convertvector(answers, Flags));
  }

  Vector bytes_;
};

/// The lowest `count` bits, or all of them from 64 up.
[[gnu::always_inline]] constexpr std::uint64_t lowBits(std::uint64_t count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// How many of `Width` bytes come before the first that `marks` has a bit for.
template <int Width>
[[gnu::always_inline]] constexpr std::uint32_t bytesBefore(std::uint64_t marks) {
  return static_cast<std::uint32_t>(std::countr_zero(marks | ~lowBits(Width)));
}

/// Each bit becomes the parity of the bits up to and including it.
[[gnu::always_inline]] constexpr std::uint64_t runningParity(std::uint64_t mask) {
#pragma unroll
  for (std::uint32_t shift = 1; shift < 64; shift *= 2) mask ^= mask << shift;
  return mask;
}

}  // namespace millrace::rt
