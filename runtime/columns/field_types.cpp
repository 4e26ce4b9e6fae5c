// Which types hold a field of delimited text.

#include <algorithm>
#include <array>

#include "runtime/columns/column_guess.h"
#include "runtime/columns/guessed_fields.h"
#include "runtime/time/spellings.h"

namespace millrace::rt {

namespace {

using Kind = Shape::Kind;
using enum FieldTypes::Bit;

/// Among `wanted`, and perhaps others.
int numberTypesOf(Str text, FieldTypes wanted, const Spellings& spellings) {
  static const Shape kInt{.kind = Kind::Int};
  static const Shape kFloat{.kind = Kind::Float};
  Cell cell{};
  if (wanted.has(Int) && parseValue(text, kInt, spellings, cell))
    return Int | MarkedNumber | (cell.low >= -kLargestDenseInt && cell.low <= kLargestDenseInt ? Float : 0);
  if (wanted.has(Float | MarkedNumber) && parseValue(text, kFloat, spellings, cell)) return Float | MarkedNumber;
  return wanted.has(MarkedNumber) && !spellings.decimalMark && isMarkedNumber(text) ? MarkedNumber : 0;
}

int timeTypesOf(Str text, FieldTypes wanted, const Spellings& spellings) {
  static const Shape kDate{.kind = Kind::Date};
  static const Shape kTimestamp{.kind = Kind::Timestamp};
  if (!wanted.has(Timestamp | UnclearDate)) return 0;
  const int extra = UnclearDate | (isInDateFormat(text, spellings) ? InDateFormat : 0);
  Cell cell{};
  if (wanted.has(Date) && parseValue(text, kDate, spellings, cell)) return Date | Timestamp | extra;
  if (parseValue(text, kTimestamp, spellings, cell)) return Timestamp | extra;
  return !spellings.dateFormat && formatOfUnclearDate(text.view()) ? UnclearDate : 0;
}

}  // namespace

FieldTypes::FieldTypes(const Shape& shape) {
  constexpr auto kByKind = std::to_array<int>(
      {Bool | String, Int | Float | Decimal | String | MarkedNumber, Float | String | MarkedNumber, Decimal,
       Date | Timestamp | String | UnclearDate, Timestamp | String | UnclearDate, 0, List, List, Record, Record, 0});
  constexpr auto kByText = std::to_array<int>({0, 0, 0, String, kAll, String | MarkedNumber, String | UnclearDate});
  bits_ = static_cast<std::uint16_t>(kByKind[std::to_underlying(shape.kind)] | kByText[std::to_underlying(shape.text)]);
}

Shape::Kind FieldTypes::kind() const {
  if (isText() || !hasSeenValue()) return Kind::String;
  if (has(InDateFormat)) return has(Date) ? Kind::Date : Kind::Timestamp;
  constexpr auto kKinds = std::to_array(
      {Kind::Bool, Kind::Int, Kind::Float, Kind::Decimal, Kind::Date, Kind::Timestamp, Kind::List, Kind::Record});
  return kKinds[std::countr_zero(bits_)];
}

bool FieldTypes::fit(const Shape& shape) const {
  if (shape.is(Kind::Decimal)) return has(Int | Float | Decimal);
  if (shape.kind >= Kind::String) return true;
  return has(1 << std::to_underlying(shape.kind));
}

FieldTypes FieldTypes::with(Str value, const Spellings& spellings) const {
  if (value.view().find_first_not_of(' ') == std::string_view::npos) return *this;
  if (!spellings.isGuessed) {
    Spellings strict = spellings;
    strict.isGuessed = true;
    return with(value, strict);
  }
  int found = numberTypesOf(value, *this, spellings);
  if (found == 0 || spellings.dateFormat) found |= timeTypesOf(value, *this, spellings);
  if (bool flag = false; found == 0 && has(Bool) && rt_parse_bool(value, flag)) found = Bool;
  return FieldTypes(bits_ & (found | String));
}

}  // namespace millrace::rt
