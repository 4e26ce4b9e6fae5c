#include "runtime/columns/value_text.h"

#include <algorithm>
#include <array>

#include "runtime/time/spellings.h"
#include "runtime/time/time_reader.h"
#include "runtime/values/ascii.h"

namespace millrace::rt {

namespace {

using Kind = Shape::Kind;

/// Room for any number or time that is worth spelling again.
class Respelt {
 public:
  static constexpr std::size_t kRoom = 96;

  void add(std::string_view more) { size_ += more.copy(bytes_.data() + size_, kRoom - size_); }
  [[nodiscard]] bool isFull() const { return size_ == kRoom; }
  [[nodiscard]] Str text() const { return borrowed({bytes_.data(), size_}); }

 private:
  std::array<char, kRoom + kPadding> bytes_{};
  std::size_t size_ = 0;
};

/// Writes the number with a point for its mark, and without the marks between groups of three digits.
bool respellNumber(std::string_view text, char mark, Respelt& out) {
  const std::string_view otherMark = mark == ',' ? "." : ",";
  const auto groupMarks = std::to_array<std::string_view>({otherMark, " ", "'", "\u00A0", "\u202F", "’"});
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  const std::size_t start = std::min(text.find_first_not_of(" +-"), text.size());
  out.add(text.substr(0, start));
  text.remove_prefix(start);
  const std::string_view first = ascii::takeDigits(text);
  out.add(first);
  const auto* between = std::ranges::find_if(groupMarks, [&](auto each) { return text.starts_with(each); });
  while (between != groupMarks.end() && text.starts_with(*between)) {
    text.remove_prefix(between->size());
    const std::string_view group = ascii::takeDigits(text);
    if (first.empty() || first.size() > 3 || first.front() == '0' || group.size() != 3) return false;
    out.add(group);
  }
  if (text.starts_with(mark)) {
    out.add(".");
    text.remove_prefix(1);
  }
  out.add(text);
  return !text.contains('.') && !out.isFull();
}

/// The format may be of the date alone, and a usual time may follow.
bool readFormatted(std::string_view text, const TimeReader& format, WrittenTime& time) {
  if (format.read(text, time)) return true;
  const std::size_t gap = text.substr(0, text.find(':')).find_last_of(" T");
  if (!text.contains(':') || gap == std::string_view::npos) return false;
  Respelt clock;
  clock.add("1970-01-01 ");
  clock.add(text.substr(gap + 1));
  WrittenTime day;
  if (!format.read(text.substr(0, gap), day) || calendar::past(day.local, calendar::kDay) != 0 || clock.isFull() ||
      !parseTimeSpelling(clock.text().view(), time))
    return false;
  time.local += day.local;
  return true;
}

bool parseFormatted(Str text, Kind kind, const Spellings& spellings, Cell& cell) {
  WrittenTime time;
  if (!readFormatted(text.view(), *spellings.dateFormat, time)) {
    return spellings.allowsIsoDates && text.size >= iso::kDateSize && guessed::startsAsIsoDate(text) &&
           parsePlainValue(text, kind, 0, spellings.isGuessed, cell);
  }
  cell = cellOf(calendar::whole(time.local, calendar::kDay));
  if (kind == Kind::Timestamp) return toTimestamp(time, cell.low);
  return calendar::past(time.local, calendar::kDay) == 0 && !time.offset && !text.view().contains(':');
}

bool hasOdpsFraction(Str text) {
  return text.size == iso::kTimestampSize + 4 && text.data[iso::kTimestampSize] == ' ' &&
         text.view().substr(iso::kTimestampSize + 1).find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

void Spellings::useDateFormat(const std::string& format) {
  dateFormat = std::make_shared<TimeReader>(nullptr, format);
  allowsIsoDates = !format.starts_with("%Y-%d");
}

bool parseValue(Str text, const Shape& shape, const Spellings& spellings, Cell& cell) {
  if (spellings.dateFormat && shape.isTime()) return parseFormatted(text, shape.kind, spellings, cell);
  if (spellings.decimalMark && shape.isNumeric()) {
    Respelt number;
    return respellNumber(text.view(), *spellings.decimalMark, number) &&
           parsePlainValue(number.text(), shape.kind, shape.scale, spellings.isGuessed, cell);
  }
  if (spellings.isOdps && shape.is(Kind::Timestamp) && hasOdpsFraction(text)) {
    Respelt time;
    for (const std::string_view part : {text.view().substr(0, iso::kTimestampSize), std::string_view("."),
                                        text.view().substr(iso::kTimestampSize + 1)})
      time.add(part);
    return parsePlainValue(time.text(), shape.kind, 0, false, cell);
  }
  return parsePlainValue(text, shape.kind, shape.scale, spellings.isGuessed, cell);
}

bool isInDateFormat(Str text, const Spellings& spellings) {
  WrittenTime time;
  return spellings.dateFormat && readFormatted(text.view(), *spellings.dateFormat, time);
}

bool isMarkedNumber(Str text) {
  Cell cell{};
  return std::ranges::any_of(std::string_view(",."), [&](char mark) {
    return parseValue(text, {.kind = Kind::Float}, {.decimalMark = mark, .isGuessed = true}, cell);
  });
}

}  // namespace millrace::rt
