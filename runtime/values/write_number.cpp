#include "runtime/values/write_number.h"

#include <fmt/compile.h>
#include <immintrin.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <string_view>

#include "runtime/values/powers_of_ten.h"

namespace millrace::rt {
namespace {

/// `spread` has a digit's value in each byte.
char* writeDigits(char* out, std::uint64_t spread) {
  const std::uint64_t characters = spread | digits::kZeroCharacters;
  std::memcpy(out, &characters, sizeof characters);
  return out + sizeof characters;
}

char* writeEightDigits(char* out, std::uint64_t value) { return writeDigits(out, digits::spread(value)); }

/// As digits::spread, for two halves at once.
[[gnu::always_inline]] inline __m128i sixteenDigits(std::uint64_t value) {
  const __m128i eights = _mm_set_epi64x(static_cast<std::int64_t>(value % digits::kEightDigits),
                                        static_cast<std::int64_t>(value / digits::kEightDigits));
  const __m128i high = _mm_srli_epi64(_mm_mul_epu32(eights, _mm_set1_epi64x(0xD1B7'1759)), 45);
  const __m128i fours = high | _mm_slli_epi64(_mm_sub_epi64(eights, _mm_mul_epu32(high, _mm_set1_epi64x(10'000))), 32);
  const __m128i hundreds = _mm_srli_epi16(_mm_mulhi_epu16(fours, _mm_set1_epi16(5243)), 3);
  const __m128i twos =
      hundreds | _mm_slli_epi32(_mm_sub_epi16(fours, _mm_mullo_epi16(hundreds, _mm_set1_epi16(100))), 16);
  const __m128i tens = _mm_mulhi_epu16(twos, _mm_set1_epi16(6554));
  return tens | _mm_slli_epi16(_mm_sub_epi16(twos, _mm_mullo_epi16(tens, _mm_set1_epi16(10))), 8);
}

void writeDigits(char* out, __m128i spread) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(out), spread | _mm_set1_epi8('0'));
}

/// Fewer than 10^16 of them, with no needless zero but one on each side of the point.
char* writeMillionths(char* out, std::uint64_t count) {
  constexpr int kWholeLanes = 10;
  const __m128i spread = sixteenDigits(count);
  const unsigned needed = _mm_movemask_epi8(_mm_cmpgt_epi8(spread, _mm_setzero_si128())) | (3U << (kWholeLanes - 1));
  const int first = std::countr_zero(needed);
  const __m128i lanes = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  writeDigits(out, _mm_shuffle_epi8(spread, _mm_add_epi8(lanes, _mm_set1_epi8(static_cast<char>(first)))));
  out[kWholeLanes - first] = '.';
  writeDigits(out + kWholeLanes - first + 1, _mm_srli_si128(spread, kWholeLanes));
  return out + std::bit_width(needed) - first + 1;
}

/// `fraction`, which has at most 17 digits, as exactly `places` of them, fewer than 24. No branch depends on how many.
char* writePlaces(char* out, std::uint64_t fraction, std::size_t places) {
  constexpr std::uint64_t kSixteenDigits = digits::kEightDigits * digits::kEightDigits;
  const std::size_t last = std::min<std::size_t>(places, 16);
  const std::size_t first = places - last;
  writeDigits(out, (fraction / kSixteenDigits) << (8 * first) >> 8);
  writeDigits(out + first, sixteenDigits(fraction % kSixteenDigits * digits::kWholePowersOfTen[16 - last]));
  return out + places;
}

char* writeText(char* out, std::string_view text) { return std::ranges::copy(text, out).out; }

[[gnu::noinline]] char* writeAnyMagnitude(char* out, double magnitude) {
  if (std::isnan(magnitude)) return writeText(out, "nan");
  // Python and fmt both give these an exponent, and spell it alike.
  if (magnitude >= 1e16 || magnitude < 1e-4) return fmt::format_to(out, FMT_COMPILE("{}"), magnitude);
  // The shortest digits never round up to a whole number, which would be another double; so the whole part stands.
  const auto whole = static_cast<std::uint64_t>(magnitude);
  out = rt_write_int(out, static_cast<std::int64_t>(whole));
  *out++ = '.';
  if (static_cast<double>(whole) == magnitude) return writeText(out, "0");
  // fmt's own layout of the digits takes three times as long as finding them.
  const auto [significand, exponent] = fmt::detail::dragonbox::to_decimal(magnitude);
  const auto places = static_cast<std::size_t>(-exponent);
  return writePlaces(out, significand - whole * digits::kWholePowersOfTen[std::min<std::size_t>(places, 19)], places);
}

}  // namespace

char* rt_write_long_digits(char* out, std::uint64_t value) {
  using digits::kEightDigits;
  const std::uint64_t high = value / kEightDigits;
  out = high < kEightDigits ? digits::writeShort(out, high)
                            : writeEightDigits(digits::writeShort(out, high / kEightDigits), high % kEightDigits);
  return writeEightDigits(out, value % kEightDigits);
}

char* rt_write_float(char* out, double value) {
  *out = '-';
  out += static_cast<int>(std::signbit(value)) & static_cast<int>(!std::isnan(value));
  const double magnitude = std::abs(value);
  // Most data has a few places. No other number of 15 digits or fewer gives the same double, so these are the shortest.
  constexpr double kMillion = 1e6;
  const std::int64_t millionths = _mm_cvtsd_si64(_mm_set_sd(magnitude * kMillion));
  const auto count = static_cast<std::uint64_t>(millionths);
  constexpr std::uint64_t kLeastWithoutExponent = 100;
  if (count < digits::kWholePowersOfTen[15] && count - 1 >= kLeastWithoutExponent - 1 &&
      static_cast<double>(millionths) / kMillion == magnitude) [[likely]]
    return writeMillionths(out, count);
  return writeAnyMagnitude(out, magnitude);
}

}  // namespace millrace::rt
