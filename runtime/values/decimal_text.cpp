#include "runtime/values/decimal_text.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/values/ascii.h"

namespace millrace::rt {
namespace {

using namespace decimals;

struct Spelling {
  bool isNegative = false;
  /// The digits before and after the point.
  std::string_view whole;
  std::string_view fraction;
  std::int64_t exponent = 0;

  [[nodiscard]] std::int64_t size() const { return std::ssize(whole) + std::ssize(fraction); }
  [[nodiscard]] unsigned digit(std::int64_t index) const {
    const auto at = static_cast<std::size_t>(index);
    return static_cast<unsigned>((at < whole.size() ? whole[at] : fraction[at - whole.size()]) - '0');
  }
};

/// True for a minus.
bool takeSign(std::string_view& text) { return ascii::takeOneOf(text, "+-") == '-'; }

void skipSpaces(std::string_view& text) {
  while (!text.empty() && ascii::isSpace(text.front())) text.remove_prefix(1);
}

std::optional<Spelling> scan(std::string_view text) {
  // Beyond the size of any text, so that no digits can make up for it.
  constexpr std::int64_t kFarthest = std::int64_t{1} << 40;
  skipSpaces(text);
  Spelling number{.isNegative = takeSign(text), .whole = ascii::takeDigits(text)};
  if (ascii::takeOneOf(text, ".") != 0) number.fraction = ascii::takeDigits(text);
  if (ascii::takeOneOf(text, "eE") != 0) {
    const bool isNegative = takeSign(text);
    const std::string_view exponent = ascii::takeDigits(text);
    if (exponent.empty()) return std::nullopt;
    for (const char c : exponent) number.exponent = std::min((number.exponent * 10) + (c - '0'), kFarthest);
    if (isNegative) number.exponent = -number.exponent;
  }
  skipSpaces(text);
  if (!text.empty() || number.size() == 0) return std::nullopt;
  return number;
}

/// The last `count` digits of `value`, with leading zeros, so that they end at `end`.
void writeBackwards(char* end, std::uint64_t value, std::int64_t count) {
  for (; count > 0; --count, value /= 10) *--end = static_cast<char>('0' + (value % 10));
}

}  // namespace

std::optional<Decimal> parseDecimal(std::string_view text, std::int64_t scale, ExtraPlaces extra) {
  const std::optional<Spelling> number = scan(text);
  if (!number) return std::nullopt;
  const std::int64_t kept = std::ssize(number->whole) + number->exponent + scale;
  __uint128_t units = 0;
  for (std::int64_t i = 0; i < kept && (i < number->size() || units != 0); ++i) {
    if (units > kLargest / 10) return std::nullopt;
    units = (units * 10) + (i < number->size() ? number->digit(i) : 0);
  }
  if (extra == ExtraPlaces::Refuse) {
    for (std::int64_t i = std::max<std::int64_t>(kept, 0); i < number->size(); ++i) {
      if (number->digit(i) != 0) return std::nullopt;
    }
  } else if (kept >= 0 && kept < number->size() && number->digit(kept) >= 5) {
    ++units;
  }
  if (units > kLargest) return std::nullopt;
  return Decimal::of(number->isNegative, units);
}

std::optional<std::int64_t> placesIn(std::string_view text) {
  return scan(text).transform(
      [](const Spelling& number) { return std::max<std::int64_t>(std::ssize(number.fraction) - number.exponent, 0); });
}

std::string showDecimal(Decimal value, std::int64_t scale) {
  std::array<char, kMaxDecimalBytes> text{};
  return {text.data(), writeAny(text.data(), value, scale)};
}

char* decimals::writeAny(char* out, Decimal value, std::int64_t scale) {
  constexpr std::int64_t kHalf = Decimal::kDigits / 2;
  std::array<char, Decimal::kDigits + 1> all{'0'};
  char* const end = all.data() + all.size();
  writeBackwards(end, static_cast<std::uint64_t>(value.magnitude() % power(kHalf)), kHalf);
  writeBackwards(end - kHalf, static_cast<std::uint64_t>(value.magnitude() / power(kHalf)), kHalf);
  char* const point = end - scale;
  if (value.isNegative()) *out++ = '-';
  out = std::copy(std::find_if(all.data(), point - 1, [](char c) { return c != '0'; }), point, out);
  if (scale != 0) *out++ = '.';
  return std::copy(point, end, out);
}

void decimals::failToFit(Site site, const std::string& shown, std::int64_t scale) {
  raise(site, "decimal overflow: " + shown + " does not fit a decimal(" + std::to_string(scale) + "), which has " +
                  std::to_string(Decimal::kDigits - scale) + " digits before the point");
}

void decimals::failParse(Site site, Str text, std::int64_t scale) {
  if (scan(text.view())) failToFit(site, showValue(text.view()), scale);
  raise(site, showValue(text.view()) + " is not a decimal\nhelp: `try_decimal` gives null for such text");
}

Decimal rt_float_to_decimal(Task& /*task*/, Site site, double value, std::int64_t scale) {
  std::array<char, kMaxNumberBytes> room{};
  const std::string_view text(room.data(), rt_write_float(room.data(), value));
  if (const auto parsed = parseDecimal(text, scale, ExtraPlaces::RoundHalfUp)) return *parsed;
  if (std::isfinite(value)) failToFit(site, std::string(text), scale);
  raise(site, "cannot convert " + std::string(text) + " to a decimal");
}

}  // namespace millrace::rt
