#pragma once

// Numbers to text. Each function returns the end of what it wrote, and may scribble on the rest of kMaxNumberBytes.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "runtime/abi/linkage.h"

namespace millrace::rt {

/// A float can touch the most: a sign, 16 digits, a point, and a vector of 16 more.
inline constexpr std::size_t kMaxNumberBytes = 40;

namespace digits {

inline constexpr std::uint64_t kEightDigits = 100'000'000;
inline constexpr std::uint64_t kZeroCharacters = 0x3030'3030'3030'3030;

/// The eight digits of `value`, one a byte, the first in the lowest. Each step divides all its lanes at once.
[[gnu::always_inline]] inline std::uint64_t spread(std::uint64_t value) {
  const std::uint64_t high = static_cast<std::uint32_t>(value) / 10'000;
  const std::uint64_t fours = high | ((value - (high * 10'000)) << 32);
  const std::uint64_t hundreds = ((fours * 10'486) >> 20) & 0x0000'007F'0000'007F;
  const std::uint64_t twos = hundreds | ((fours - (hundreds * 100)) << 16);
  const std::uint64_t tens = ((twos * 103) >> 10) & 0x000F'000F'000F'000F;
  return tens | ((twos - (tens * 10)) << 8);
}

/// Writes a value below kEightDigits, with no branch on its length.
[[gnu::always_inline]] inline char* writeShort(char* out, std::uint64_t value) {
  const std::uint64_t spreadOut = spread(value);
  const int leadingZeros = std::countr_zero(spreadOut | (std::uint64_t{1} << 56)) / 8;
  const std::uint64_t characters = (spreadOut | kZeroCharacters) >> (8 * leadingZeros);
  std::memcpy(out, &characters, sizeof characters);
  return out + 8 - leadingZeros;
}

}  // namespace digits

/// Writes a value of more than eight digits.
MR_EXPORT char* rt_write_long_digits(char* out, std::uint64_t value);

MR_INLINE char* rt_write_int(char* out, std::int64_t value) {
  const auto bits = static_cast<std::uint64_t>(value);
  const std::uint64_t minus = bits >> 63;
  const std::uint64_t magnitude = (bits ^ -minus) + minus;
  *out = '-';
  out += minus;
  return magnitude < digits::kEightDigits ? digits::writeShort(out, magnitude) : rt_write_long_digits(out, magnitude);
}

/// As Python's `repr`: the shortest digits that read back the same, as in `2.0`, `1e+20`, `inf` and `nan`.
MR_EXPORT char* rt_write_float(char* out, double value);

MR_INLINE char* rt_write_bool(char* out, bool value) {
  const std::uint64_t word = value ? 0x65'75'72'74 : 0x65'73'6C'61'66;
  std::memcpy(out, &word, sizeof word);
  return out + (value ? 4 : 5);
}

}  // namespace millrace::rt
