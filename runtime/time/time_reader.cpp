#include "runtime/time/time_reader.h"

#include <charconv>
#include <utility>

#include "runtime/abi/task.h"
#include "runtime/time/calendar.h"
#include "runtime/values/parse_number.h"

namespace millrace::rt {

using namespace calendar;

/// What a text says.
struct TimeReader::Fields {
  Civil date{};
  std::uint32_t hour = 0;
  std::uint32_t minute = 0;
  std::uint32_t second = 0;
  std::uint32_t fraction = 0;
  /// The day of the year, or the week.
  std::uint32_t ordinal = 0;
  std::int64_t epoch = 0;
  /// Monday is 0.
  std::optional<std::uint32_t> dayOfWeek;
  std::optional<bool> isAfternoon;
  std::optional<std::int32_t> offset;
};

namespace {

/// Codes that give the same thing.
constexpr std::array<std::string_view, 11> kRivals = {"YyGs", "mbBjUWVs", "dejUWVs", "HkIls", "Ms", "Ss",
                                                      "f",    "ps",       "aAuw",    "z:",    "Z"};

bool scanWeekday(TimeScanner& in, char code, std::uint32_t& sinceMonday) {
  if (code == 'a' || code == 'A') return in.weekdayName(sinceMonday);
  std::uint32_t number = 0;
  if (!in.number(1, 1, number)) return false;
  sinceMonday = (number + 6) % 7;
  return number - (code == 'u' ? 1 : 0) < 7;
}

bool scanEpoch(TimeScanner& in, std::int64_t& seconds) {
  const std::string_view rest = in.rest();
  const auto [end, error] = std::from_chars(rest.begin(), rest.end(), seconds);
  if (error != std::errc() || seconds < kFirstTimestamp / kSecond || seconds > kLastTimestamp / kSecond) return false;
  in.skip(end - rest.begin());
  return true;
}

bool scanLiteral(TimeScanner& in, const char& literal) {
  if (!ascii::isSpace(literal)) return in.take(literal) || in.take(std::string_view(&literal, 1));
  in.spaces();
  return true;
}

std::string spell(FormatToken token) {
  if (token.code == 0) return showValue({&token.literal, 1});
  return token.code == kOffsetWithColon ? "`%:z`" : std::string("`%") + token.code + "`";
}

}  // namespace

TimeReader::TimeReader(Site site, std::string_view format)
    : tokens_(tokenizeFormat(site, format)), segments_(segmentsOf(tokens_)) {
  for (const FormatToken& token : tokens_) {
    if (token.code != 0) codes_ += token.code;
  }
  if (const char* fault = faultInCodes())
    raise(site, "cannot read with the format " + showValue(format) + ": " + fault);
  defaults_ = {has("YyG") ? 0U : 1900U, has("mbB") ? 0U : 1U, has("de") ? 0U : 1U};
  isAllDigits_ = std::ranges::all_of(segments_, [](const FormatSegment& each) { return each.last.code == 0; });
  hasShortYear_ = has("y");
  hasTwelveHours_ = has("Il");
  for (const auto& [code, way] : {std::pair{'j', DayFrom::DayOfYear},
                                  {'V', DayFrom::IsoWeek},
                                  {'U', DayFrom::SundayWeek},
                                  {'W', DayFrom::MondayWeek},
                                  {'s', DayFrom::Epoch}}) {
    if (codes_.contains(code)) dayFrom_ = way;
  }
}

const char* TimeReader::faultInCodes() const {
  if (has("Cg")) return "`%C` and `%g` are only for writing";
  if (has("Il") && !has("p")) return "a 12-hour clock needs `%p`\nhelp: `%H` is the hour from 00 to 23";
  if (has("G") != has("V")) return "the ISO year `%G` and the ISO week `%V` need each other";
  for (const std::string_view rivals : kRivals) {
    if (codes_.find_first_of(rivals) != codes_.find_last_of(rivals))
      return "it gives one part twice\nhelp: `%m` is the month, and `%M` the minute";
  }
  return nullptr;
}

[[gnu::always_inline]] inline bool TimeReader::scanCode(TimeScanner& in, char code, Fields& fields) {
  if (code == 'e' || code == 'k' || code == 'l' || code == 'd') in.take(' ');
  switch (code) {
    case 'G':
    case 'Y': return in.number(4, 4, fields.date.year);
    case 'y': return in.number(2, 2, fields.date.year);
    case 'm': return in.number(1, 2, fields.date.month);
    case 'B':
    case 'b': return in.monthName(fields.date.month);
    case 'd':
    case 'e': return in.number(1, 2, fields.date.day);
    case 'H':
    case 'I':
    case 'k':
    case 'l': return in.number(1, 2, fields.hour);
    case 'M': return in.number(1, 2, fields.minute);
    case 'S': return in.number(1, 2, fields.second);
    case 'f': return in.fraction(fields.fraction);
    case 'j': return in.number(1, 3, fields.ordinal);
    case 'U':
    case 'V':
    case 'W': return in.number(1, 2, fields.ordinal);
    case 'A':
    case 'a':
    case 'u':
    case 'w': return scanWeekday(in, code, fields.dayOfWeek.emplace());
    case 'p': return in.halfOfDay(fields.isAfternoon.emplace());
    case 's': return scanEpoch(in, fields.epoch);
    case 'Z':
      // As in `GMT+0800`, an offset says more.
      fields.offset = fields.offset.value_or(0);
      return in.utc() || in.take('Z');
    case 'z':
    case kOffsetWithColon: return in.offset(fields.offset.emplace());
    default: std::unreachable();
  }
}

/// The usual case, in which numbers have all their zeros and plain text is exactly as in the format.
template <bool kIsAllDigits>
[[gnu::always_inline]] inline bool TimeReader::scanPadded(std::string_view text, Fields& fields) const {
  TimeScanner in(text);
  __m128i lanes = _mm_setzero_si128();
  for (const FormatSegment& segment : segments_) {
    const __m128i above = _mm_sub_epi8(digits::load(in.rest().begin()), digits::load(segment.pattern.data()));
    const __m128i wrong = _mm_subs_epu8(above, vectorOf(segment.slack));
    if (in.rest().size() < segment.size || _mm_testz_si128(wrong, wrong) == 0) return false;
    lanes = _mm_or_si128(lanes, _mm_shuffle_epi8(above, vectorOf(segment.fromText)));
    in.skip(segment.size);
    if (!kIsAllDigits && segment.last.code != 0 && !scanCode(in, segment.last.code, fields)) return false;
  }
  // A part is given once, so one side of each sum is zero.
  const auto pairs = std::bit_cast<std::array<std::uint16_t, 8>>(_mm_maddubs_epi16(lanes, _mm_set1_epi16(0x01'0A)));
  fields.date.year += (pairs[0] * 100) + pairs[1];
  fields.date.month += pairs[2];
  fields.date.day += pairs[3];
  fields.hour += pairs[5];
  fields.minute += pairs[6];
  fields.second += pairs[7];
  return in.atEnd();
}

const FormatToken* TimeReader::scanTokens(TimeScanner& in, Fields& fields) const {
  in.spaces();
  for (const FormatToken& token : tokens_) {
    if (!(token.code == 0 ? scanLiteral(in, token.literal) : scanCode(in, token.code, fields))) return &token;
  }
  in.spaces();
  return nullptr;
}

[[gnu::always_inline]] inline bool TimeReader::findDay(const Fields& fields, std::int64_t& days) const {
  Civil date = fields.date;
  if (hasShortYear_) date.year += date.year < 69 ? 2000 : 1900;
  if (!exists(date)) return false;
  days = toDays(date);
  if (dayFrom_ == DayFrom::Month) [[likely]]
    return true;

  // `days` is January 1. Without a weekday, a week means its first day.
  const std::int64_t weeks = 7 * (std::int64_t{fields.ordinal} - 1);
  switch (dayFrom_) {
    case DayFrom::Month: break;
    case DayFrom::Epoch: days = whole(fields.epoch * kSecond, kDay); break;
    case DayFrom::DayOfYear: days += std::int64_t{fields.ordinal} - 1; return toCivil(days).year == date.year;
    case DayFrom::IsoWeek:
      days = thursdayOf(days + 3) - 3 + weeks + fields.dayOfWeek.value_or(0);
      return isDate(days) && isoYear(days) == date.year;
    case DayFrom::MondayWeek:
    case DayFrom::SundayWeek: {
      const std::uint32_t first = dayFrom_ == DayFrom::MondayWeek ? 0 : 6;
      const std::int64_t start = days + ((first + 7 - weekday(days)) % 7) + weeks;
      const bool touchesYear = start + 6 >= days && toCivil(start).year <= date.year;
      days = start + ((fields.dayOfWeek.value_or(first) + 7 - first) % 7);
      return touchesYear && isDate(days);
    }
  }
  return true;
}

[[gnu::always_inline]] inline bool TimeReader::assemble(const Fields& fields, WrittenTime& result) const {
  std::int64_t days = 0;
  if (!findDay(fields, days) || (fields.dayOfWeek && *fields.dayOfWeek != weekday(days))) return false;
  std::uint32_t hour = fields.hour;
  if (hasTwelveHours_) {
    if (hour - 1 >= 12) return false;
    hour = (hour % 12) + (*fields.isAfternoon ? 12 : 0);
  }
  if (hour >= 24 || fields.minute >= 60 || fields.second >= 60) return false;
  if (fields.isAfternoon && *fields.isAfternoon != (hour >= 12)) return false;
  result = {(days * kDay) + (((hour * 3600) + (fields.minute * 60) + fields.second) * kSecond) + fields.fraction,
            fields.offset};
  if (dayFrom_ == DayFrom::Epoch) {
    result.offset = fields.offset.value_or(0);
    result.local = ((fields.epoch + *result.offset) * kSecond) + fields.fraction;
    return isTimestamp(result.local);
  }
  return true;
}

template <bool kIsAllDigits>
[[gnu::noinline]] bool TimeReader::readPadded(std::string_view text, WrittenTime& result) const {
  Fields fields{.date = defaults_};
  if (!scanPadded<kIsAllDigits>(text, fields)) return readLoosely(text, result);
  [[assume(!kIsAllDigits || (dayFrom_ == DayFrom::Month && !hasTwelveHours_))]];
  return assemble(fields, result);
}

[[gnu::noinline]] bool TimeReader::readLoosely(std::string_view text, WrittenTime& result) const {
  Fields fields{.date = defaults_};
  TimeScanner in(text);
  return scanTokens(in, fields) == nullptr && in.atEnd() && assemble(fields, result);
}

bool TimeReader::read(std::string_view text, WrittenTime& result) const {
  return isAllDigits_ ? readPadded<true>(text, result) : readPadded<false>(text, result);
}

std::string TimeReader::explain(std::string_view text) const {
  Fields fields{.date = defaults_};
  TimeScanner in(text);
  if (const FormatToken* token = scanTokens(in, fields)) {
    return "expected " + spell(*token) + " at " + (in.atEnd() ? "the end" : showValue(in.rest()));
  }
  return in.atEnd() ? "there is no such time" : showValue(in.rest()) + " is left over";
}

}  // namespace millrace::rt
