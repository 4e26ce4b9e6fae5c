#include "runtime/values/format_value.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <utility>

#include "runtime/values/arithmetic.h"
#include "runtime/values/convert.h"
#include "runtime/values/decimal_text.h"
#include "runtime/values/float_text.h"
#include "runtime/values/format_spec.h"
#include "runtime/values/text.h"
#include "runtime/values/text_builder.h"
#include "runtime/values/text_edit.h"

namespace millrace::rt {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kFloatTypes = "eEfFgG%";

/// A number before it is grouped and padded.
struct Number {
  bool negative = false;
  std::string_view prefix;
  /// The digits before the point, and then all that follows them.
  std::string_view digits;
  std::string_view rest;
  std::size_t groupSize = 3;
};

[[noreturn]] void rejectType(const FormatSpec& spec, std::string_view value) {
  spec.reject(std::string("`") + spec.type + "` is not for " + std::string(value));
}

void toUpper(std::string& text) {
  for (char& c : text) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  }
}

Str align(Task& task, const FormatSpec& spec, char alignment, std::string_view text, std::int64_t length) {
  const std::int64_t missing = std::max<std::int64_t>(spec.width - length, 0);
  std::int64_t before = alignment == '<' ? 0 : missing;
  if (alignment == '^') before /= 2;
  return surround(task, text, spec.fill, before, missing - before);
}

/// Appends the digits with separators, and with leading zeros, also grouped, until they fill `width`.
void appendGrouped(std::string& out, const Number& number, char separator, std::int64_t width) {
  const auto groupedSize = [&](std::size_t count) { return count + (count - 1) / number.groupSize; };
  std::size_t count = number.digits.size();
  while (std::cmp_less(groupedSize(count), width)) ++count;
  for (std::size_t left = count; left > 0; --left) {
    if (left != count && left % number.groupSize == 0) out += separator;
    out += left > number.digits.size() ? '0' : number.digits[number.digits.size() - left];
  }
}

Str layOut(Task& task, const FormatSpec& spec, const Number& number) {
  if (spec.type == 'n' && spec.grouping != 0) spec.reject("`n` takes no separator");
  char alignment = spec.align;
  if (alignment == 0) alignment = spec.padsWithZeros ? '=' : '>';
  std::string text;
  if (number.negative || spec.sign == '+' || spec.sign == ' ') text += number.negative ? '-' : spec.sign;
  text += number.prefix;
  const std::size_t head = text.size();
  if (spec.grouping == 0 || number.digits.empty()) {
    text += number.digits;
  } else {
    const bool groupsPadding = alignment == '=' && spec.fill == "0";
    appendGrouped(text, number, spec.grouping,
                  groupsPadding ? spec.width - std::ssize(text) - std::ssize(number.rest) : 0);
  }
  text += number.rest;
  if (alignment != '=') return align(task, spec, alignment, text, std::ssize(text));
  Str result = copyText(task, std::string_view(text).substr(0, head));
  appendRepeated(task, result, spec.fill, spec.width - std::ssize(text));
  appendText(task, result, std::string_view(text).substr(head));
  return result;
}

std::size_t mantissaSize(std::string_view number) { return std::min(number.find('e'), number.size()); }

/// `precision` significant digits. A spec without a type keeps a digit after the point, and leaves room for it.
std::string writeGeneral(double value, int precision, const FormatSpec& spec) {
  const bool keepsPoint = spec.type == 0;
  std::string text = writeDecimal(value, std::chars_format::scientific, precision - 1);
  const int exponent = std::stoi(text.substr(mantissaSize(text) + 1));
  const bool isFixed = exponent >= -4 && exponent < (keepsPoint ? precision - 1 : precision);
  if (isFixed) text = writeDecimal(value, std::chars_format::fixed, precision - 1 - exponent);
  if (spec.alternate || !text.contains('.')) return text;
  const std::size_t end = mantissaSize(text);
  std::size_t kept = text.find_last_not_of('0', end - 1) + 1;
  if (text[kept - 1] == '.') kept = isFixed && keepsPoint ? kept + 1 : kept - 1;
  text.erase(kept, end - kept);
  return text;
}

/// `value` is finite and not negative.
std::string writeFinite(double value, const FormatSpec& spec) {
  if (spec.type == 0 && !spec.precision) return showFloat(value);
  const int precision = spec.precision.value_or(6);
  if ("eE"sv.contains(spec.type)) return writeDecimal(value, std::chars_format::scientific, precision);
  if ("fF%"sv.contains(spec.type)) return writeDecimal(value, std::chars_format::fixed, precision);
  return writeGeneral(value, std::max(precision, 1), spec);
}

Str formatFloat(Task& task, double value, const FormatSpec& spec) {
  if (spec.type != 0 && spec.type != 'n' && !kFloatTypes.contains(spec.type)) rejectType(spec, "a float");
  if (spec.type == '%') value *= 100;
  const bool isFinite = std::isfinite(value);
  std::string text = isFinite ? writeFinite(std::fabs(value), spec) : showFloat(std::fabs(value));
  if (isFinite && spec.alternate && !text.contains('.')) text.insert(mantissaSize(text), ".");
  const bool showsZero = text.find_first_not_of("0.") >= mantissaSize(text);
  if ("EFG"sv.contains(spec.type)) toUpper(text);
  if (spec.type == '%') text += '%';
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  return layOut(task, spec,
                {.negative = std::signbit(value) && !std::isnan(value) && !(showsZero && spec.dropsNegativeZero),
                 .digits = std::string_view(text).substr(0, digits),
                 .rest = std::string_view(text).substr(digits)});
}

Str formatCharacter(Task& task, std::int64_t code, const FormatSpec& spec) {
  if (spec.sign != 0 || spec.alternate || spec.grouping != 0) spec.reject("`c` takes no sign, `#` or separator");
  const Str character = rt_chr(task, spec.site, code);
  const Str result = align(task, spec, spec.align, character.view(), 1);
  rt_str_release(task, character);
  return result;
}

struct Radix {
  int base;
  std::string_view prefix;
};

Radix radixOf(char type) {
  switch (type) {
    case 'b': return {.base = 2, .prefix = "0b"};
    case 'o': return {.base = 8, .prefix = "0o"};
    case 'x': return {.base = 16, .prefix = "0x"};
    case 'X': return {.base = 16, .prefix = "0X"};
    default: return {.base = 10, .prefix = ""};
  }
}

}  // namespace

Str rt_format_int(Task& task, Site site, std::int64_t value, Str specText) {
  const FormatSpec spec = FormatSpec::parse(site, specText.view());
  if (kFloatTypes.contains(spec.type)) return formatFloat(task, static_cast<double>(value), spec);
  if (spec.type == 's') rejectType(spec, "an int");
  if (spec.precision || spec.dropsNegativeZero)
    spec.reject("an int takes a precision or `z` only with a type like `f`");
  if (spec.type == 'c') return formatCharacter(task, value, spec);
  const Radix radix = radixOf(spec.type);
  if (radix.base != 10 && spec.grouping == ',') spec.reject("only decimal digits are grouped with `,`\nhelp: use `_`");
  std::array<char, 64> buffer{};
  std::string digits(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), magnitude(value), radix.base).ptr);
  if (spec.type == 'X') toUpper(digits);
  return layOut(task, spec,
                {.negative = value < 0,
                 .prefix = spec.alternate ? radix.prefix : "",
                 .digits = digits,
                 .groupSize = radix.base == 10 ? 3U : 4U});
}

Str rt_format_float(Task& task, Site site, double value, Str specText) {
  return formatFloat(task, value, FormatSpec::parse(site, specText.view()));
}

Str rt_format_decimal(Task& task, Site site, Decimal value, std::int64_t scale, Str specText) {
  const FormatSpec spec = FormatSpec::parse(site, specText.view());
  if (spec.type == 0 ? spec.precision.has_value() : !"fF%"sv.contains(spec.type)) {
    spec.reject("a decimal takes the type `f` or `%`, as in `.2f`\nhelp: for any other, convert it with `float(…)`");
  }
  if (spec.type == '%') scale -= 2;
  const std::int64_t places = spec.precision.value_or(std::max<std::int64_t>(scale, 0));
  const Decimal rounded = decimals::shortenedHalfEven(value, std::max<std::int64_t>(scale - places, 0));
  const bool showsZero = rounded.bits() == 0;
  std::string digits = showsZero ? "" : showDecimal(rt_decimal_abs(rounded), 0);
  if (!showsZero && places > scale) digits.append(static_cast<std::size_t>(places - scale), '0');
  if (std::ssize(digits) <= places) digits.insert(0, static_cast<std::size_t>(places + 1) - digits.size(), '0');
  const std::size_t whole = digits.size() - static_cast<std::size_t>(places);
  if (places != 0 || spec.alternate) digits.insert(whole, ".");
  if (spec.type == '%') digits += '%';
  return layOut(task, spec,
                {.negative = value.isNegative() && !(showsZero && spec.dropsNegativeZero),
                 .digits = std::string_view(digits).substr(0, whole),
                 .rest = std::string_view(digits).substr(whole)});
}

Str rt_format_str(Task& task, Site site, Str value, Str specText) {
  const FormatSpec spec = FormatSpec::parse(site, specText.view());
  if (spec.type != 0 && spec.type != 's') rejectType(spec, "a string");
  if (spec.sign != 0 || spec.dropsNegativeZero || spec.alternate || spec.grouping != 0 || spec.align == '=') {
    spec.reject("a string takes no sign, `z`, `#`, `=` or separator");
  }
  const Str shown = spec.precision ? borrow(value, 0, rt_str_offset(value, *spec.precision)) : value;
  return align(task, spec, spec.align == 0 ? '<' : spec.align, shown.view(), rt_str_length(shown));
}

Str rt_format_null(Task& task, Site site, bool isNumber, Str specText) {
  constexpr std::string_view kNull = "null";
  FormatSpec spec = FormatSpec::parse(site, specText.view());
  if (spec.fill == "0") spec.fill = " ";
  if (spec.align == 0) spec.align = isNumber ? '>' : '<';
  return align(task, spec, spec.align, kNull, std::ssize(kNull));
}

}  // namespace millrace::rt
