#include "runtime/columns/guessed_fields.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "runtime/columns/fields.h"
#include "runtime/columns/value_text.h"
#include "runtime/values/ascii.h"

namespace millrace::rt {
namespace {

constexpr int kDigitsAlwaysKept = std::numeric_limits<double>::digits10;
constexpr int kMostDigitsKept = std::numeric_limits<double>::max_digits10;

constexpr auto kNamedFloats =
    std::to_array<std::string_view>({"inf", "-inf", "Inf", "-Inf", "Infinity", "-Infinity", "nan", "NaN"});

constexpr auto kPowersOfFive = [] {
  std::array<std::uint64_t, 28> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 5 * powers[i - 1];
  return powers;
}();

using ascii::isDigit;

Str withoutSpaces(Str text) {
  while (text.size != 0 && text.data[0] == ' ') text = {.data = text.data + 1, .size = text.size - 1};
  while (text.size != 0 && text.data[text.size - 1] == ' ') --text.size;
  return text;
}

bool startsWithLongNumber(Str text) {
  const std::string_view start = withoutSpaces(text).view().substr(0, 5);
  return std::ranges::all_of(start, isDigit);
}

/// What is wrong with any other start, the usual parsers find.
bool startsAsCode(Str text) {
  const std::string_view number = text.view().substr(text.view().starts_with('-') ? 1 : 0);
  if (number.empty() || (!isDigit(number[0]) && number[0] != '.')) return true;
  return number.size() > 1 && number[0] == '0' && isDigit(number[1]);
}

/// A bit for each of up to 32 characters that passes `test`.
template <typename Test>
std::uint32_t charactersWhere(Str text, const Test& test) {
  const auto half = [&](const char* from) {
    return static_cast<std::uint32_t>(_mm_movemask_epi8(test(digits::load(from))));
  };
  return (half(text.data) | (half(text.data + digits::kLanes) << digits::kLanes)) & (~0U >> (32 - text.size));
}

/// True only if keepsDigits() is, and for nearly every double that a program has written out in full.
bool isSurelyKept(Str text, double value) {
  if (text.size > 32) return false;
  const auto above = [&](char least) {
    return charactersWhere(text, [&](__m128i each) { return _mm_cmpgt_epi8(each, _mm_set1_epi8(least)); });
  };
  const std::uint32_t points =
      charactersWhere(text, [](__m128i each) { return _mm_cmpeq_epi8(each, _mm_set1_epi8('.')); });
  const std::uint32_t nonZeros = above('0');
  if (points == 0 || above('9') != 0) return false;
  const int point = std::countr_zero(points);
  const int first = std::countr_zero(nonZeros);
  const int last = std::bit_width(nonZeros) - 1;
  const int count = last - first + (first < point && point < last ? 0 : 1);
  if (count <= kDigitsAlwaysKept) return true;

  // The value is within a dozen units of the last place, so it rounds to these digits if it ends in the same two.
  constexpr int kFractionBits = 52;
  constexpr int kBias = 1023 + kFractionBits;
  const auto bits = std::bit_cast<std::uint64_t>(std::abs(value));
  const int places = last - point;
  const int shift = kBias - static_cast<int>(bits >> kFractionBits) - places;
  if (count > kMostDigitsKept || places < 2 || places >= std::ssize(kPowersOfFive) || shift < 1) return false;
  const std::uint64_t one = std::uint64_t{1} << kFractionBits;
  const __uint128_t scaled = static_cast<__uint128_t>((bits & (one - 1)) | one) * kPowersOfFive[places];
  const std::uint64_t rounded = (static_cast<std::uint64_t>(scaled >> (shift - 1)) + 1) / 2;
  return static_cast<int>(rounded % 100) == ((text.data[last - 1] - '0') * 10) + (text.data[last] - '0');
}

/// Without the zeros at either end.
std::string significantDigits(std::string_view number) {
  std::string found(number.substr(0, number.find_first_of("eE")));
  std::erase_if(found, [](char c) { return !isDigit(c); });
  found.erase(found.find_last_not_of('0') + 1);
  return found.erase(0, found.find_first_not_of('0'));
}

/// Whether `value`, written with as many digits as `number` or with the fewest that tell it apart, has the same ones.
bool keepsDigits(std::string_view number, double value) {
  if (std::abs(value) > double{kLargestDenseInt} && number.find_first_of(".eE") == std::string_view::npos) return false;
  const std::string written = significantDigits(number);
  const auto count = static_cast<int>(written.size());
  if (count == 0 || (count <= kDigitsAlwaysKept && std::isnormal(value))) return true;
  if (count > kMostDigitsKept) return false;
  const auto givesBack = [&](auto... precision) {
    std::array<char, kMaxNumberBytes> buffer{};
    char* end = std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::scientific, precision...).ptr;
    return significantDigits({buffer.data(), end}) == written;
  };
  return givesBack() || givesBack(count - 1);
}

}  // namespace

void rt_require_blank(Str value, Str column) {
  if (withoutSpaces(value).size == 0) return;
  const Shape shape = unpackShape(column.data);
  throw Contradiction(explainMisfit(value, shape, {.isGuessed = true}), shape.name, value.view());
}

bool rt_parse_any_guessed_date(Str text, std::int64_t& result) {
  return !startsWithLongNumber(text) && rt_parse_any_date_field(text, result);
}

bool rt_parse_any_guessed_timestamp(Str text, std::int64_t& result) {
  return !startsWithLongNumber(text) && rt_parse_any_timestamp_field(text, result);
}

bool rt_parse_any_guessed_int(Str text, std::int64_t& result) {
  const Str number = withoutSpaces(text);
  return !startsAsCode(number) && rt_parse_any_int(number, result);
}

bool rt_parse_any_guessed_float(Str text, double& result) {
  const Str number = withoutSpaces(text);
  if (startsAsCode(number))
    return std::ranges::contains(kNamedFloats, number.view()) && rt_parse_any_float(number, result);
  double value = 0;
  if (!rt_parse_float(number, value) || !(isSurelyKept(number, value) || keepsDigits(number.view(), value)))
    return false;
  result = value;
  return true;
}

}  // namespace millrace::rt
