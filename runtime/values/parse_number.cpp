#include "runtime/values/parse_number.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string_view>

#include "runtime/values/ascii.h"
#include "runtime/values/powers_of_ten.h"

namespace millrace::rt {
namespace {

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && ascii::isSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && ascii::isSpace(text.back())) text.remove_suffix(1);
  return text;
}

/// What from_chars takes: no spaces and no plus sign.
std::string_view bareNumber(Str text) {
  std::string_view number = trimmed(text.view());
  if (number.starts_with('+') && !number.starts_with("+-")) number.remove_prefix(1);
  return number;
}

/// A double written out in full, such as `-12.345678901234567`, whose digits fit a word. False for any other text.
bool parseLongDecimal(Str text, double& result) {
  using namespace digits;
  const std::uint32_t minus = text.data[0] == '-' ? 1 : 0;
  const char* begin = text.data + minus;
  const std::uint32_t length = text.size - minus;
  const auto points = static_cast<std::uint32_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(load(begin), _mm_set1_epi8('.'))));
  const auto whole = static_cast<std::uint32_t>(std::countr_zero(points));
  if (points == 0 || length <= kLanes || length - whole > kWholePowersOfTen.size()) return false;
  const std::uint32_t places = length - whole - 1;
  const std::uint32_t last = std::min(places, kLanes);

  std::int64_t wholePart = 0;
  std::int64_t firstPlaces = 0;
  std::int64_t lastPlaces = 0;
  std::uint64_t scaled = 0;
  if (!combine(load(begin), rightAligned(whole), wholePart) ||
      !combine(load(begin + whole + 1), rightAligned(places - last), firstPlaces) ||
      !combine(load(begin + length - last), rightAligned(last), lastPlaces) ||
      __builtin_mul_overflow(wholePart, kWholePowersOfTen[places], &scaled) ||
      __builtin_add_overflow(scaled, (firstPlaces * kWholePowersOfTen[kLanes]) + lastPlaces, &scaled)) {
    return false;
  }
  const double magnitude = fast_float::integer_times_pow10(scaled, -static_cast<int>(places));
  result = std::copysign(magnitude, 0.5 - minus);
  return true;
}

bool spells(std::string_view text, std::string_view lowerCaseWord) {
  return std::ranges::equal(text, lowerCaseWord, [](char c, char letter) { return (c | 0x20) == letter; });
}

}  // namespace

bool rt_parse_any_int(Str text, std::int64_t& result) {
  const std::string_view number = bareNumber(text);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), value);
  if (error != std::errc() || end != number.end()) return false;
  result = value;
  return true;
}

bool rt_parse_any_float(Str text, double& result) {
  if (parseLongDecimal(text, result)) return true;
  const std::string_view number = bareNumber(text);
  double value = 0;
  const auto [end, error] = fast_float::from_chars(number.begin(), number.end(), value);
  const bool underflows = error == std::errc::result_out_of_range && !std::isinf(value);
  // C's `nan(payload)` is not a number to anyone else.
  if ((error != std::errc() && !underflows) || end != number.end() || number.ends_with(')')) return false;
  result = value;
  return true;
}

bool rt_parse_any_bool(Str text, bool& result) {
  const std::string_view word = trimmed(text.view());
  const bool isTrue = spells(word, "true");
  if (!isTrue && !spells(word, "false")) return false;
  result = isTrue;
  return true;
}

}  // namespace millrace::rt
