// The words for a value that does not fit its column.

#include <algorithm>
#include <array>
#include <format>

#include "runtime/columns/value_text.h"
#include "runtime/time/spellings.h"
#include "runtime/time/time_reader.h"

namespace millrace::rt {

namespace {

using Kind = Shape::Kind;

constexpr auto kUsualNulls = std::to_array<std::string_view>(
    {"NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "NaN", "nan", "\\N", "-", "?"});

/// Whether the text has something in it, and nothing but `characters`.
bool isMadeOf(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

std::string declare(const Shape& column, const std::string& type) {
  return "declare it `" + printable(column.name) + ": " + type + (column.isOptional ? "?`" : "`");
}

/// Empty unless the value may stand for null.
std::string hintForNull(Str value, const Shape& column) {
  const std::string_view text = value.view();
  const std::string asOptional = "declare it `" + printable(column.name) + ": " + spellPresent(column) + "?`";
  if (text.empty()) return "to read an empty field as null, " + asOptional;
  if (std::ranges::contains(kUsualNulls, text) || isMadeOf(text, " ")) {
    const std::string literal = (text.contains('\\') ? "r" : "") + showValue(text);
    return "to read it as null, pass null=[" + literal + "]" + (column.isOptional ? "" : " and " + asOptional);
  }
  return "";
}

std::string hintForNumber(Str value, const Shape& column, const Spellings& spellings) {
  const std::string_view text = value.view();
  if (double number = 0; isMadeOf(text, "+-0123456789 ") && rt_parse_float(value, number)) {
    if (column.is(Kind::Int)) return "it does not fit in 64 bits; " + declare(column, "string");
    if (column.is(Kind::Float))
      return "a float would change its last digits; " + declare(column, "string") +
             ", and round it with `float(…)` if that is meant";
  }
  if (Cell cell{}; column.is(Kind::Int) && parseValue(value, {.kind = Kind::Float}, spellings, cell)) {
    const bool mayBeGrouped = parseValue(value, column, {.decimalMark = ','}, cell);
    return "if the column holds fractions, " + declare(column, "float") +
           (mayBeGrouped ? R"(; if the point marks thousands, pass decimal_mark=",")" : "");
  }
  if (column.is(Kind::Decimal) && placesIn(text) && spellings.decimalMark != ',') {
    return "it has too many places or digits, and is never rounded by itself; give the column another scale, or " +
           declare(column, "string") + " and round it with `decimal(…, 2)`";
  }
  return std::string(isMarkedNumber(value) ? kDecimalMarkHint : "");
}

std::string hintForTime(Str value, const Shape& column, const Spellings& spellings) {
  if (Cell cell{}; column.is(Kind::Date) && parseValue(value, {.kind = Kind::Timestamp}, spellings, cell))
    return "it has a time of day; " + declare(column, "timestamp");
  if (spellings.dateFormat) return "it is not in the `date_format=`: " + spellings.dateFormat->explain(value.view());
  if (constexpr std::size_t kSerialDigits = 5;
      isMadeOf(value.view(), "0123456789.") && value.view().substr(0, value.view().find('.')).size() == kSerialDigits)
    return R"(if it is a spreadsheet's count of days, read a number, and use `date("1899-12-30").add_days(…)`)";
  const std::optional<std::string> dayFirst = formatOfUnclearDate(value.view());
  if (!dayFirst) return "for another spelling, pass `date_format=`; to take any text, " + declare(column, "string");
  std::string monthFirst = *dayFirst;
  std::swap(monthFirst[1], monthFirst[4]);
  if (dayFirst->contains('b')) return std::format(R"(its century is not clear; pass date_format="{}")", *dayFirst);
  return std::format(R"(it can be read in two ways; pass date_format="{}" or date_format="{}")", *dayFirst, monthFirst);
}

}  // namespace

std::string withArticle(const Shape& shape) { return (shape.is(Kind::Int) ? "an " : "a ") + spellPresent(shape); }

std::string hintFor(Str value, const Shape& column, const Spellings& spellings) {
  if (column.isTime()) return hintForTime(value, column, spellings);
  if (column.is(Kind::Bool)) return "a bool is `true` or `false`; for other spellings, " + declare(column, "string");
  const std::string hint = column.isNumeric() ? hintForNumber(value, column, spellings) : "";
  return hint.empty() ? "to take any text, " + declare(column, "string") : hint;
}

std::string explainMisfit(Str value, const Shape& column, const Spellings& spellings) {
  const std::string fact =
      "column `" + printable(column.name) + "` " + (value.size == 0 ? "is empty" : "holds " + showValue(value.view()));
  if (spellings.isGuessed) return fact + ", but was guessed to be `" + spell(column) + "`";
  const std::string hint = hintForNull(value, column);
  return fact + ", which is not " + withArticle(column) +
         "\nhelp: " + (hint.empty() ? hintFor(value, column, spellings) : hint);
}

std::string explainNull(const Shape& shape) {
  const std::string name = shape.name.empty() ? "an item" : "`" + printable(shape.name) + "`";
  return name + " is null\nhelp: to allow that, declare it as `" + spellPresent(shape) + "?`";
}

}  // namespace millrace::rt
