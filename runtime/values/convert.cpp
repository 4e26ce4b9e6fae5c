#include "runtime/values/convert.h"

#include <fast_float/fast_float.h>

#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <utility>

#include "runtime/values/arithmetic.h"
#include "runtime/values/float_text.h"
#include "runtime/values/text_builder.h"
#include "runtime/values/text_split.h"

namespace millrace::rt {
namespace {

/// Those that a float holds exactly.
constexpr auto kPowersOfTen = [] {
  std::array<double, 23> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

/// Floats have no more digits than these before the point, and rounding to more after it changes none.
constexpr std::int64_t kWholeDigits = 309;
constexpr std::int64_t kFractionDigits = 323;

/// The decimal digits of `value`, which is not negative, rounded to a multiple of `10 ** zeros`.
std::string writeRoundedWhole(double value, std::int64_t zeros) {
  const std::string whole = writeDecimal(std::trunc(value), std::chars_format::fixed, 0);
  const std::int64_t kept = std::ssize(whole) - zeros;
  if (kept > 0) return writeDecimal(value, std::chars_format::scientific, kept - 1);
  if (kept < 0) return "0";
  const std::string half = '5' + std::string(whole.size() - 1, '0');
  const bool roundsUp = whole > half || (whole == half && value != std::trunc(value));
  return roundsUp ? "1e" + std::to_string(zeros) : "0";
}

bool consume(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

bool consumeBasePrefix(std::string_view& text, std::int64_t base) {
  return (base == 2 && (consume(text, "0b") || consume(text, "0B"))) ||
         (base == 8 && (consume(text, "0o") || consume(text, "0O"))) ||
         (base == 16 && (consume(text, "0x") || consume(text, "0X")));
}

}  // namespace

void rt_fail_parse(Site site, Str text, const char* type) {
  raise(site, "cannot convert " + showValue(text.view()) + " to " + type + "\nhelp: `try_" + type +
                  "` gives null for such text");
}

void rt_fail_float_to_int(Site site, double value) {
  raise(site, "cannot convert " + showFloat(value) + " to int" + (std::isfinite(value) ? ": it is out of range" : ""));
}

std::int64_t rt_str_to_int_in_base(Task& /*task*/, Site site, Str text, std::int64_t base) {
  if (base < 2 || base > 36) raise(site, "the base must be from 2 to 36, not " + std::to_string(base));
  std::string_view digits = rt_str_strip(borrow(text, 0, text.size)).view();
  const bool negative = !consume(digits, "+") && consume(digits, "-");
  consumeBasePrefix(digits, base);
  std::uint64_t absolute = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), absolute, static_cast<int>(base));
  std::int64_t value = 0;
  if (error != std::errc{} || end != digits.end() || __builtin_mul_overflow(absolute, negative ? -1 : 1, &value)) {
    raise(site, "cannot convert " + showValue(text.view()) + " to int in base " + std::to_string(base));
  }
  return value;
}

double rt_float_round_to(Task& /*task*/, Site site, double value, std::int64_t digits) {
  if (!std::isfinite(value) || digits > kFractionDigits) return value;
  if (digits >= 0 && digits < std::ssize(kPowersOfTen)) {
    // Rounding the product can carry it onto a half, but never across one.
    const double scale = kPowersOfTen[static_cast<std::size_t>(digits)];
    const double scaled = value * scale;
    const double nearest = std::rint(scaled);
    if (std::fabs(scaled) < 0x1p52 && std::fabs(scaled - nearest) != 0.5) return nearest / scale;
  }
  const std::string decimal = digits >= 0 ? writeDecimal(std::fabs(value), std::chars_format::fixed, digits)
                                          : writeRoundedWhole(std::fabs(value), -std::max(digits, -kWholeDigits - 1));
  double rounded = 0;
  fast_float::from_chars(decimal.data(), decimal.data() + decimal.size(), rounded);
  if (std::isinf(rounded)) {
    raise(site, "round(" + showFloat(value) + ", " + std::to_string(digits) + ") is too large for a float");
  }
  return std::copysign(rounded, value);
}

std::int64_t rt_int_round_to(Task& /*task*/, Site site, std::int64_t value, std::int64_t digits) {
  if (digits >= 0) return value;
  if (digits < -19) return 0;
  const auto unit = static_cast<std::uint64_t>(kPowersOfTen[static_cast<std::size_t>(-digits)]);
  std::uint64_t units = magnitude(value) / unit;
  const std::uint64_t rest = magnitude(value) % unit;
  if (rest > unit / 2 || (rest == unit / 2 && units % 2 != 0)) ++units;
  std::int64_t rounded = 0;
  if (__builtin_mul_overflow(units * unit, value < 0 ? -1 : 1, &rounded)) {
    raise(site, "integer overflow in round(" + std::to_string(value) + ", " + std::to_string(digits) + ")");
  }
  return rounded;
}

std::int64_t rt_ord(Task& /*task*/, Site site, Str character) {
  if (character.size == 0 || std::cmp_not_equal(characterBytes(*character.data), character.size)) {
    raise(site, "ord() takes one character, not " + showValue(character.view()));
  }
  return characterAt(character.data);
}

Str rt_chr(Task& task, Site site, std::int64_t code) {
  const bool isSurrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < 0 || code > 0x10FFFF || isSurrogate) raise(site, "no character has the code " + std::to_string(code));
  Str text = allocateText(task, kMaxCharacterBytes);
  endTextAt(text, writeCharacter(writableData(text), static_cast<char32_t>(code)));
  return text;
}

}  // namespace millrace::rt
