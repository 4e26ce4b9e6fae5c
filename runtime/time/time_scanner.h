#pragma once

#include <emmintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/values/ascii.h"

namespace millrace::rt {

inline constexpr std::array<std::string_view, 12> kMonthNames = {"January",   "February", "March",    "April",
                                                                 "May",       "June",     "July",     "August",
                                                                 "September", "October",  "November", "December"};
inline constexpr std::array<std::string_view, 7> kWeekdayNames = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                                  "Friday", "Saturday", "Sunday"};

/// A time as a text gives it: what the clock read, in microseconds, and perhaps its seconds east of UTC.
struct WrittenTime {
  std::int64_t local = 0;
  std::optional<std::int32_t> offset;
};

/// Reads the parts of dates and times from the left of a text that has padding after it.
/// A method that returns false has taken nothing, unless it says otherwise.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : at_(text.data()), end_(text.data() + text.size()) {}

  [[nodiscard]] bool atEnd() const { return at_ == end_; }
  [[nodiscard]] std::string_view rest() const { return {at_, end_}; }
  void skip(std::size_t count) { at_ += count; }

  bool take(char c) {
    if (atEnd() || *at_ != c) return false;
    ++at_;
    return true;
  }

  /// Ignores the case of ASCII letters.
  bool take(std::string_view word) {
    if (rest().size() < word.size()) return false;
    for (std::size_t i = 0; i < word.size(); ++i) {
      if (lower(at_[i]) != lower(word[i])) return false;
    }
    at_ += word.size();
    return true;
  }

  /// One or more.
  bool spaces() {
    const char* start = at_;
    while (!atEnd() && ascii::isSpace(*at_)) ++at_;
    return at_ != start;
  }

  /// As many digits as there are, up to `most`.
  [[gnu::always_inline]] bool number(int least, int most, std::uint32_t& result) {
    if (most == 2) {
      // Whether a day or an hour has one digit or two cannot be predicted.
      if (!isDigit(0)) return false;
      const int isPair = isDigit(1) ? 1 : 0;
      if (isPair + 1 < least) return false;
      result = digit(0) + (isPair * ((9 * digit(0)) + digit(1)));
      at_ += 1 + isPair;
      return true;
    }
    std::uint32_t value = 0;
    int count = 0;
    for (; count < most && isDigit(count); ++count) value = (value * 10) + digit(count);
    if (count < least) return false;
    at_ += count;
    result = value;
    return true;
  }

  /// The digits after a point. Of those past the sixth, it takes only zeros.
  bool fraction(std::uint32_t& micros) {
    static constexpr std::array<std::uint32_t, 7> kScales = {0, 100'000, 10'000, 1000, 100, 10, 1};
    const char* start = at_;
    if (!number(1, 6, micros)) return false;
    micros *= kScales[at_ - start];
    while (take('0')) {
    }
    return true;
  }

  /// Monday is 0.
  bool weekdayName(std::uint32_t& day) { return name<kWeekdayNames>(day); }

  /// January is 1.
  bool monthName(std::uint32_t& month) {
    if (!name<kMonthNames>(month)) return false;
    ++month;
    return true;
  }

  /// `AM` or `PM`.
  bool halfOfDay(bool& isAfternoon) {
    if (rest().size() < 2 || lower(at_[1]) != 'm' || (lower(*at_) != 'a' && lower(*at_) != 'p')) return false;
    isAfternoon = lower(*at_) == 'p';
    at_ += 2;
    return true;
  }

  /// `Z`, `+08`, `+0800`, `+08:00` or `+08:05:43`, as seconds.
  bool offset(std::int32_t& result) {
    if (take('Z') || take('z')) {
      result = 0;
      return true;
    }
    if (atEnd() || (*at_ != '+' && *at_ != '-')) return false;
    TimeScanner ahead = *this;
    ahead.skip(1);
    std::uint32_t hours = 0;
    std::uint32_t minutes = 0;
    std::uint32_t seconds = 0;
    if (!ahead.twoDigits(false, hours)) return false;
    const bool hasColons = ahead.rest().starts_with(':');
    if (ahead.twoDigits(hasColons, minutes)) ahead.twoDigits(hasColons, seconds);
    if (hours > 23 || minutes > 59 || seconds > 59) return false;
    result = static_cast<std::int32_t>((hours * 3600) + (minutes * 60) + seconds) * (*at_ == '-' ? -1 : 1);
    *this = ahead;
    return true;
  }

  /// After a colon, if `hasColon`.
  bool twoDigits(bool hasColon, std::uint32_t& result) {
    const int first = hasColon ? 1 : 0;
    if (end_ - at_ < first + 2 || (hasColon && *at_ != ':') || digit(first) > 9 || digit(first + 1) > 9) return false;
    result = (digit(first) * 10) + digit(first + 1);
    at_ += first + 2;
    return true;
  }

  /// A name of UTC.
  bool utc() { return take("UTC") || take("GMT"); }

  static char lower(char c) { return static_cast<char>(c >= 'A' && c <= 'Z' ? c | 0x20 : c); }

 private:
  [[nodiscard]] std::uint32_t digit(int index) const { return static_cast<unsigned char>(at_[index]) - '0'; }
  [[nodiscard]] bool isDigit(int index) const { return (at_ + index < end_ ? digit(index) : 10) < 10; }

  /// The first three letters, in capitals.
  static constexpr std::uint32_t initials(const char* text) {
    const auto byte = [&](int index) { return static_cast<std::uint32_t>(static_cast<unsigned char>(text[index])); };
    return (byte(0) | (byte(1) << 8) | (byte(2) << 16)) & 0xDF'DF'DF;
  }

  /// One of `kNames`, or its first three letters, in any case.
  template <const auto& kNames>
  bool name(std::uint32_t& index) {
    static constexpr auto kInitials = [] {
      std::array<std::uint32_t, 16> all{};
      std::ranges::transform(kNames, all.begin(), [](std::string_view each) { return initials(each.begin()); });
      return all;
    }();
    const __m128i wanted = _mm_set1_epi32(static_cast<int>(initials(at_)));
    std::uint32_t found = 1U << kNames.size();
    for (std::size_t i = 0; i < kNames.size(); i += 4) {
      const __m128i four = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&kInitials[i]));
      found |= _mm_movemask_ps(_mm_castsi128_ps(_mm_cmpeq_epi32(four, wanted))) << i;
    }
    index = std::countr_zero(found);
    if (index == kNames.size() || rest().size() < 3) return false;
    at_ += 3;
    if (lower(*at_) >= 'a') take(kNames[index].substr(3));
    return true;
  }

  const char* at_;
  const char* end_;
};

}  // namespace millrace::rt
