#pragma once

// Text to numbers. Each function returns false, and leaves its result alone, unless the whole text is one value,
// perhaps with ASCII spaces around it.
//
// Lengths and signs in real data are unpredictable, so the common shapes are parsed with no branch on either.

#include <smmintrin.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "runtime/abi/linkage.h"
#include "runtime/abi/values.h"

namespace millrace::rt {

/// The general cases of the three functions below.
MR_EXPORT bool rt_parse_any_int(Str text, std::int64_t& result);
MR_EXPORT bool rt_parse_any_float(Str text, double& result);
MR_EXPORT bool rt_parse_any_bool(Str text, bool& result);

namespace digits {

inline constexpr std::uint32_t kLanes = 16;
inline constexpr std::array<double, kLanes> kPowersOfTen = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                            1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

[[gnu::always_inline]] inline __m128i load(const char* text) {
  return _mm_loadu_si128(reinterpret_cast<const __m128i*>(text));
}

/// The shuffle that moves the first `count` bytes to the last lanes. The others are negative, which gives zeros.
[[gnu::always_inline]] inline __m128i rightAligned(std::uint32_t count) {
  return _mm_add_epi8(_mm_setr_epi8(-16, -15, -14, -13, -12, -11, -10, -9, -8, -7, -6, -5, -4, -3, -2, -1),
                      _mm_set1_epi8(static_cast<char>(count)));
}

/// The number that the characters picked by `shuffle` spell. False if one is not a digit.
[[gnu::always_inline]] inline bool combine(__m128i characters, __m128i shuffle, std::int64_t& value) {
  const __m128i ones = _mm_shuffle_epi8(_mm_sub_epi8(characters, _mm_set1_epi8('0')), shuffle);
  const __m128i twos = _mm_maddubs_epi16(ones, _mm_set1_epi16(0x01'0A));
  const __m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32(0x0001'0064));
  const __m128i eights = _mm_madd_epi16(_mm_packus_epi32(fours, fours), _mm_set1_epi32(0x0001'2710));
  const auto halves = static_cast<std::uint64_t>(_mm_cvtsi128_si64(eights));
  value = static_cast<std::int64_t>(((halves & 0xFFFF'FFFF) * 100'000'000) + (halves >> 32));
  return _mm_movemask_epi8(_mm_adds_epu8(ones, _mm_set1_epi8(0x7F - 9))) == 0;
}

/// Reads a text like `-12`. False for any other, or if what follows the sign does not fit the lanes.
template <bool RefusesLeadingZero = false>
[[gnu::always_inline]] inline bool scanInt(Str text, std::int64_t& result) {
  const std::uint32_t minus = text.data[0] == '-' ? 1 : 0;
  const std::uint32_t count = text.size - minus;
  // A zero may be followed by no more digits.
  const std::uint32_t most = RefusesLeadingZero && __builtin_unpredictable(text.data[minus] == '0') ? 1 : kLanes;
  std::int64_t magnitude = 0;
  if (count - 1 >= most || !combine(load(text.data + minus), rightAligned(count), magnitude)) [[unlikely]]
    return false;
  result = (magnitude ^ -std::int64_t{minus}) + minus;
  return true;
}

struct FixedPoint {
  /// The digits without the point.
  std::int64_t scaled;
  std::uint32_t places;
  std::uint32_t minus;
};

/// Reads a text like `-12.5` or `7`. False for any other, or if what follows the sign does not fit the lanes.
[[gnu::always_inline]] inline bool scanFixedPoint(Str text, FixedPoint& number) {
  number.minus = text.data[0] == '-' ? 1 : 0;
  const std::uint32_t length = text.size - number.minus;
  if (length - 1 >= kLanes) [[unlikely]]
    return false;
  const __m128i characters = load(text.data + number.minus);
  const auto points = static_cast<std::uint32_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(characters, _mm_set1_epi8('.'))));
  const auto whole = static_cast<std::uint32_t>(std::countr_zero(points | (1U << length)));
  const std::uint32_t count = length - (whole < length ? 1 : 0);
  const __m128i aligned = rightAligned(count);
  const __m128i pastPoint = _mm_cmpgt_epi8(aligned, _mm_set1_epi8(static_cast<char>(whole - 1)));
  number.places = count - whole;
  return combine(characters, _mm_sub_epi8(aligned, pastPoint), number.scaled) && count != 0;
}

/// Only the temporary's address escapes, so the caller's variable can stay in a register.
template <typename T>
[[gnu::always_inline]] inline bool parseOutOfLine(bool (*parse)(Str, T&), Str text, T& result) {
  T value;
  if (!parse(text, value)) return false;
  result = value;
  return true;
}

}  // namespace digits

/// Decimal digits with an optional sign. False on overflow.
MR_INLINE bool rt_parse_int(Str text, std::int64_t& result) {
  if (digits::scanInt(text, result)) [[likely]]
    return true;
  return digits::parseOutOfLine(rt_parse_any_int, text, result);
}

/// Correctly rounded. Takes exponents, `inf`, `infinity` and `nan`. False if a finite text is too large for a double.
MR_INLINE bool rt_parse_float(Str text, double& result) {
  if (digits::FixedPoint number; digits::scanFixedPoint(text, number)) [[likely]] {
    // One rounding: beside a point there are at most 15 digits, which convert exactly, and otherwise the divisor is 1.
    const auto divisor =
        std::bit_cast<std::uint64_t>(digits::kPowersOfTen[number.places]) | (std::uint64_t{number.minus} << 63);
    result = static_cast<double>(number.scaled) / std::bit_cast<double>(divisor);
    return true;
  }
  return digits::parseOutOfLine(rt_parse_any_float, text, result);
}

/// `true` or `false`, in any case.
MR_INLINE bool rt_parse_bool(Str text, bool& result) {
  constexpr std::uint64_t kTrue = 0x65'75'72'74;
  constexpr std::uint64_t kFalse = 0x65'73'6C'61'66;
  if (text.size - 4 < 2) [[likely]] {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data, sizeof word);
    const std::uint64_t lowered = (word | 0x20'20'20'20'20) & ((std::uint64_t{1} << (8 * text.size)) - 1);
    if (lowered == kTrue + ((text.size - 4) * (kFalse - kTrue))) [[likely]] {
      result = text.size == 4;
      return true;
    }
  }
  return digits::parseOutOfLine(rt_parse_any_bool, text, result);
}

}  // namespace millrace::rt
