#include "runtime/columns/fields.h"

#include "runtime/columns/value_text.h"
#include "runtime/time/spellings.h"

namespace millrace::rt {

bool rt_parse_any_date_field(Str text, std::int64_t& result) {
  return parseDateSpelling(text.view(), result, DateSource::Column);
}

bool rt_parse_any_timestamp_field(Str text, std::int64_t& result) {
  WrittenTime time;
  return parseTimeSpelling(text.view(), time, DateSource::Column) && toTimestamp(time, result);
}

void rt_bad_field(Str value, Str column) { throw JobError(explainMisfit(value, unpackShape(column.data), {})); }

}  // namespace millrace::rt
