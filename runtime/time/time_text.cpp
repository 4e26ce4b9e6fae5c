#include "runtime/time/time_text.h"

#include "runtime/time/spellings.h"

namespace millrace::rt {

bool rt_parse_any_date(Str text, std::int64_t& result) { return parseDateSpelling(text.view(), result); }

bool rt_parse_any_timestamp(Str text, std::int64_t& result) {
  WrittenTime time;
  return parseTimeSpelling(text.view(), time) && toTimestamp(time, result);
}

char* rt_write_timestamp(char* out, std::int64_t micros) {
  using namespace calendar;
  const std::uint64_t time = iso::timeDigits(past(micros, kDay) / kSecond);
  iso::storeHead(out, _mm_set_epi64x(time, iso::dateDigits(toCivil(whole(micros, kDay)))));
  const std::int64_t fraction = past(micros, kSecond);
  iso::store(out + 16, _mm_set_epi64x(digits::spread(fraction), time),
             _mm_setr_epi8(-1, 6, 7, -1, 10, 11, 12, 13, 14, 15, -1, -1, -1, -1, -1, -1), ":00.000000      ");
  out += iso::kTimestampSize + (fraction == 0 ? 0 : 7);
  *out = 'Z';
  return out + 1;
}

}  // namespace millrace::rt
