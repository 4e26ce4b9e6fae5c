#include "runtime/columns/fields.h"

#include <cmath>

#include "runtime/columns/value_text.h"
#include "runtime/time/spellings.h"
#include "runtime/values/ascii.h"
#include "runtime/values/float_text.h"

namespace millrace::rt {

bool rt_float_keeps_whole(Str text, double value) {
  if (!std::isfinite(value) || text.view().find_first_of(".eE") != std::string_view::npos) return true;
  std::string_view rest = text.view().substr(text.view().find_first_of("123456789"));
  const std::string_view digits = ascii::takeDigits(rest);
  if (digits == writeDecimal(std::fabs(value), std::chars_format::fixed, 0)) return true;
  // JavaScript, for one, writes a large float as its shortest digits and then zeros.
  std::string shortest = showFloat(std::fabs(value));
  if (!shortest.contains('e')) return false;
  shortest.erase(shortest.find('e'));
  std::erase(shortest, '.');
  return shortest == digits.substr(0, digits.find_last_not_of('0') + 1);
}

bool rt_parse_any_date_field(Str text, std::int64_t& result) {
  return parseDateSpelling(text.view(), result, DateSource::Column);
}

bool rt_parse_any_timestamp_field(Str text, std::int64_t& result) {
  WrittenTime time;
  return parseTimeSpelling(text.view(), time, DateSource::Column) && toTimestamp(time, result);
}

void rt_bad_field(Str value, Str column) { throw JobError(explainMisfit(value, unpackShape(column.data), {})); }

}  // namespace millrace::rt
