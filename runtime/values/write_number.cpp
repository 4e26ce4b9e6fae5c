#include "runtime/values/write_number.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

namespace millrace::rt {
namespace {

char* writeEightDigits(char* out, std::uint64_t value) {
  const std::uint64_t characters = digits::spread(value) | digits::kZeroCharacters;
  std::memcpy(out, &characters, sizeof characters);
  return out + sizeof characters;
}

char* writeText(char* out, std::string_view text) { return std::ranges::copy(text, out).out; }

}  // namespace

char* rt_write_long_digits(char* out, std::uint64_t value) {
  using digits::kEightDigits;
  const std::uint64_t high = value / kEightDigits;
  out = high < kEightDigits ? digits::writeShort(out, high)
                            : writeEightDigits(digits::writeShort(out, high / kEightDigits), high % kEightDigits);
  return writeEightDigits(out, value % kEightDigits);
}

char* rt_write_float(char* out, double value) {
  if (std::isnan(value)) return writeText(out, "nan");
  *out = '-';
  out += std::signbit(value) ? 1 : 0;
  const double magnitude = std::abs(value);
  // Python and fmt both give these an exponent, and spell it alike.
  if (magnitude >= 1e16 || (magnitude < 1e-4 && magnitude != 0))
    return fmt::format_to(out, FMT_COMPILE("{}"), magnitude);
  const auto whole = static_cast<std::int64_t>(magnitude);
  out = rt_write_int(out, whole);
  if (static_cast<double>(whole) == magnitude) return writeText(out, ".0");

  // The shortest digits never round up to a whole number, which would be another double; so the whole part stands.
  // fmt's own layout of them takes three times as long as finding them.
  const auto [significand, exponent] = fmt::detail::dragonbox::to_decimal(magnitude);
  const auto places = static_cast<std::size_t>(-exponent);
  constexpr std::size_t kWidth = 24;
  std::array<char, 2 * kWidth> padded{};
  char* cursor = writeEightDigits(padded.data(), significand / digits::kEightDigits / digits::kEightDigits);
  cursor = writeEightDigits(cursor, significand / digits::kEightDigits % digits::kEightDigits);
  writeEightDigits(cursor, significand % digits::kEightDigits);
  *out = '.';
  std::memcpy(out + 1, padded.data() + kWidth - places, kWidth);
  return out + 1 + places;
}

}  // namespace millrace::rt
