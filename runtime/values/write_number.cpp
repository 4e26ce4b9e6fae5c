#include "runtime/values/write_number.h"

#include <fmt/compile.h>

#include <algorithm>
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
  // fmt differs from Python only in leaving the ".0" off whole numbers, which both write out in full below 1e16.
  const double magnitude = std::abs(value);
  if (magnitude >= 1e16 || magnitude != std::trunc(magnitude)) return fmt::format_to(out, FMT_COMPILE("{}"), value);
  *out = '-';
  out += std::signbit(value) ? 1 : 0;
  return writeText(rt_write_int(out, static_cast<std::int64_t>(magnitude)), ".0");
}

}  // namespace millrace::rt
