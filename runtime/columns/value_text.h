// Values that are not nested, from the text that a file spells them in.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "runtime/abi/shape.h"
#include "runtime/columns/cell.h"
#include "runtime/columns/fields.h"
#include "runtime/columns/guessed_fields.h"
#include "runtime/values/decimal_text.h"

namespace millrace::rt {

class TimeReader;

struct Spellings {
  /// If it is given, digits may also be in groups of three.
  std::optional<char> decimalMark;
  std::shared_ptr<const TimeReader> dateFormat;
  /// False if the format could read an ISO date as another day.
  bool allowsIsoDates = true;
  /// A timestamp may be `2012-08-23 01:02:03 000`.
  bool isOdps = false;
  /// By the stricter rules of guessed_fields.h.
  bool isGuessed = false;
  /// The JSON is to be written back, so a value must be one that its type would be written as.
  bool isRewritten = false;

  /// Throws JobError if the format is wrong.
  void useDateFormat(const std::string& format);
  [[nodiscard]] bool changes(const Shape& shape) const {
    return (decimalMark && shape.isNumeric()) || ((dateFormat || isOdps) && shape.isTime());
  }
};

/// What generated code does with a field.
[[gnu::always_inline]] inline bool parsePlainValue(Str text, Shape::Kind kind, int scale, bool isGuessed, Cell& cell) {
  const auto parse = [&]<typename T> [[gnu::always_inline]] (bool (*declared)(Str, T&), bool (*guessed)(Str, T&)) {
    T value{};
    const bool fits = isGuessed ? guessed(text, value) : declared(text, value);
    cell = cellOf(value);
    return fits;
  };
  if (kind == Shape::Kind::Int) return parse(rt_parse_int, rt_parse_guessed_int);
  if (kind == Shape::Kind::Float) return parse(rt_parse_float_field, rt_parse_guessed_float);
  if (kind == Shape::Kind::Bool) return parse(rt_parse_bool, rt_parse_bool);
  if (kind == Shape::Kind::Date) return parse(rt_parse_date_field, rt_parse_guessed_date);
  if (kind == Shape::Kind::Timestamp) return parse(rt_parse_timestamp_field, rt_parse_guessed_timestamp);
  if (kind == Shape::Kind::Decimal) {
    Decimal value{};
    const bool fits = rt_parse_decimal(text, scale, value);
    cell = cellOf(value);
    return fits;
  }
  cell = cellOf(text.view());
  return kind == Shape::Kind::String;
}

/// False unless `text` spells a value of `shape`, which is not nested.
bool parseValue(Str text, const Shape& shape, const Spellings& spellings, Cell& cell);

/// Whether it is a time in the `date_format=`, and not only in a usual spelling.
[[nodiscard]] bool isInDateFormat(Str text, const Spellings& spellings);
/// Whether it is a number with some `decimal_mark=`, such as `2,5` or `1,234`.
[[nodiscard]] bool isMarkedNumber(Str text);

inline constexpr std::string_view kDecimalMarkHint =
    R"(pass decimal_mark="," for numbers such as 1.234,5, or decimal_mark="." for 1,234.5)";

/// The message for a `value` that does not fit its `column`.
[[nodiscard]] std::string explainMisfit(Str value, const Shape& column, const Spellings& spellings);
/// The message for a null in a column, or in a part of one, that has no `?`.
[[nodiscard]] std::string explainNull(const Shape& shape);
/// A line of help for a value that does not stand for null, without "help: ".
[[nodiscard]] std::string hintFor(Str value, const Shape& column, const Spellings& spellings);
/// Such as "an int".
[[nodiscard]] std::string withArticle(const Shape& shape);

}  // namespace millrace::rt
