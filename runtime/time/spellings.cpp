#include "runtime/time/spellings.h"

#include <algorithm>
#include <format>

#include "runtime/time/calendar.h"
#include "runtime/time/time_text.h"

namespace millrace::rt {
namespace {

using namespace calendar;

constexpr std::string_view kDateMarks = "/.-";

bool scanAfterYear(TimeScanner& in, Civil& date) {
  for (const char mark : {'-', '/'}) {
    if (in.take(mark)) return in.number(1, 2, date.month) && in.take(mark) && in.number(1, 2, date.day);
  }
  if (in.take("年")) return in.number(1, 2, date.month) && in.take("月") && in.number(1, 2, date.day) && in.take("日");
  // Eight digits that start with a zero are some kind of code.
  return date.year >= 1000 && in.number(2, 2, date.month) && in.number(2, 2, date.day);
}

bool scanAfterDay(TimeScanner& in, Civil& date) {
  for (const char mark : {' ', '-', '/'}) {
    if (in.take(mark)) return in.monthName(date.month) && in.take(mark) && in.number(4, 4, date.year);
  }
  return false;
}

bool scanCivil(TimeScanner& in, Civil& date) {
  if (in.number(4, 4, date.year)) return scanAfterYear(in, date);
  if (in.number(1, 2, date.day)) return scanAfterDay(in, date);
  if (!in.monthName(date.month) || !in.spaces() || !in.number(1, 2, date.day)) return false;
  in.take(',');
  return in.spaces() && in.number(4, 4, date.year);
}

/// The forms that only DateSource::Column has.
bool scanColumnDate(TimeScanner& in, Civil& date) {
  if (in.number(4, 4, date.year))
    return in.take('.') && in.number(1, 2, date.month) && in.take('.') && in.number(1, 2, date.day);
  if (!in.number(1, 2, date.day) || in.atEnd()) return false;
  const char mark = in.rest().front();
  if (!kDateMarks.contains(mark) || !in.take(mark) || !in.number(1, 2, date.month) || !in.take(mark)) return false;
  if (date.month > date.day) std::swap(date.month, date.day);
  return in.number(4, 4, date.year) && (date.day > 12 || date.day == date.month);
}

bool scanDate(TimeScanner& in, std::int64_t& days, DateSource source) {
  Civil date{};
  in.spaces();
  if (const TimeScanner start = in; !scanCivil(in, date)) {
    in = start;
    if (source == DateSource::Text || !scanColumnDate(in, date)) return false;
  }
  if (!exists(date)) return false;
  days = toDays(date);
  return true;
}

bool scanClock(TimeScanner& in, bool mayOmitColons, std::int64_t& micros) {
  std::uint32_t hour = 0;
  std::uint32_t minute = 0;
  std::uint32_t second = 0;
  std::uint32_t fraction = 0;
  if (!in.number(1, 2, hour)) return false;
  const bool hasColons = !mayOmitColons || in.rest().starts_with(':');
  if (!in.twoDigits(hasColons, minute)) return false;
  if (in.twoDigits(hasColons, second) && (in.take('.') || in.take(',')) && !in.fraction(fraction)) return false;
  in.spaces();
  if (bool isAfternoon = false; in.halfOfDay(isAfternoon)) {
    if (hour - 1 >= 12) return false;
    hour = (hour % 12) + (isAfternoon ? 12 : 0);
  }
  micros = (hour * kHour) + (minute * kMinute) + (second * kSecond) + fraction;
  return hour < 24 && minute < 60 && second < 60;
}

/// What may follow a time, to the end of the text.
bool scanEnding(TimeScanner in, std::optional<std::int32_t>& offset) {
  in.spaces();
  std::int32_t seconds = 0;
  if (in.offset(seconds) || in.utc()) offset = seconds;
  in.spaces();
  return in.atEnd();
}

/// The ISO shape with any ending, which is found from the characters that cannot be part of a fraction.
bool parseIso(std::string_view text, WrittenTime& result) {
  if (text.size() < iso::kTimestampSize) return false;
  const __m128i tail = digits::load(text.data() + iso::kTimestampSize);
  const auto inFraction = static_cast<std::uint32_t>(_mm_movemask_epi8(
      _mm_and_si128(_mm_cmpgt_epi8(tail, _mm_set1_epi8('-')), _mm_cmplt_epi8(tail, _mm_set1_epi8(':')))));
  const std::size_t size = std::min<std::size_t>(text.size(), iso::kTimestampSize + std::countr_one(inFraction));
  return iso::parseDateAndTime(text.begin(), size, result.local) &&
         scanEnding(TimeScanner(text.substr(size)), result.offset);
}

}  // namespace

bool parseDateSpelling(std::string_view text, std::int64_t& days, DateSource source) {
  TimeScanner in(text);
  std::int64_t found = 0;
  if (!scanDate(in, found, source)) return false;
  in.spaces();
  if (in.atEnd()) days = found;
  return in.atEnd();
}

bool parseTimeSpelling(std::string_view text, WrittenTime& result, DateSource source) {
  if (parseIso(text, result)) return true;
  TimeScanner in(text);
  std::int64_t days = 0;
  if (!scanDate(in, days, source)) return false;
  result = {.local = days * kDay};
  const bool hasT = in.take("T");
  const bool isApart = hasT || in.spaces();
  if (!hasT && in.atEnd()) return true;
  std::int64_t clock = 0;
  if (!isApart || !scanClock(in, hasT, clock)) return false;
  result.local += clock;
  return scanEnding(in, result.offset);
}

std::optional<std::string> formatOfUnclearDate(std::string_view text) {
  TimeScanner in(text);
  Civil date{};
  in.spaces();
  if (!in.number(1, 2, date.day) || in.atEnd()) return std::nullopt;
  const char mark = in.rest().front();
  if (!kDateMarks.contains(mark) || !in.take(mark)) return std::nullopt;
  const bool hasName = !in.number(1, 2, date.month);
  if ((hasName && !in.monthName(date.month)) || !in.take(mark)) return std::nullopt;
  const std::size_t yearDigits = std::min(in.rest().find_first_not_of("0123456789"), in.rest().size());
  const bool isWhole = yearDigits == in.rest().size() || in.rest()[yearDigits] == ' ';
  const auto [lesser, greater] = std::minmax(date.day, date.month);
  if (!isWhole || (yearDigits != 2 && yearDigits != 4) || lesser == 0 || lesser > 12 || greater > 31)
    return std::nullopt;
  return std::format("%d{0}%{1}{0}%{2}", mark, hasName ? 'b' : 'm', yearDigits == 2 ? 'y' : 'Y');
}

bool toTimestamp(const WrittenTime& time, std::int64_t& result) {
  const std::int64_t micros = time.local - (time.offset.value_or(0) * kSecond);
  if (isTimestamp(micros)) result = micros;
  return isTimestamp(micros);
}

}  // namespace millrace::rt
