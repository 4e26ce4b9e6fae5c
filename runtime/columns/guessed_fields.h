#pragma once

// The fields of a column whose type was guessed. Nobody declared that `007` is a number, so these parsers are stricter
// than the usual ones: they refuse any text that would lose something by being read as their type.

#include <cstdint>
#include <optional>
#include <string>

#include "runtime/abi/values.h"
#include "runtime/time/time_text.h"
#include "runtime/values/parse_number.h"

namespace millrace::rt {

/// A float holds every int up to this one.
inline constexpr std::int64_t kLargestDenseInt = std::int64_t{1} << 53;

/// A value that is not of its column's guessed type. That is no fault of the file, and the job may start over.
struct Contradiction : JobError {
  Contradiction(const std::string& message, std::optional<std::string> inColumn, std::string_view text)
      : JobError(message), column(std::move(inColumn)), value(text) {}

  /// None if the value is a whole JSON record.
  std::optional<std::string> column;
  std::string value;
};

/// For a value that its parser refused: throws Contradiction unless it is only spaces, which count as an empty field.
/// `column` is a packed Shape.
MR_EXPORT void rt_require_blank(Str value, Str column) __attribute__((cold));

/// The general cases of the functions below.
MR_EXPORT bool rt_parse_any_guessed_int(Str text, std::int64_t& result);
MR_EXPORT bool rt_parse_any_guessed_float(Str text, double& result);
MR_EXPORT bool rt_parse_any_guessed_date(Str text, std::int64_t& result);
MR_EXPORT bool rt_parse_any_guessed_timestamp(Str text, std::int64_t& result);

namespace guessed {

/// False if a number's digits start with a needless zero, a space, a plus sign or a point.
[[gnu::always_inline]] inline bool startsPlainly(Str text) {
  std::uint16_t pair = 0;
  std::memcpy(&pair, text.data + (text.data[0] == '-' ? 1 : 0), sizeof pair);
  // Counted from "0" and a zero byte, the pairs that start with a lesser character wrap round to the top.
  const auto rank = static_cast<std::uint16_t>(std::byteswap(pair) - ('0' << 8));
  return (static_cast<int>(rank < (10 << 8)) & static_cast<int>(static_cast<std::uint16_t>(rank - '0') > 9)) != 0;
}

[[gnu::always_inline]] inline bool startsAsIsoDate(Str text) { return text.data[4] == '-' && text.data[7] == '-'; }

}  // namespace guessed

/// No plus sign and no leading zero.
MR_INLINE bool rt_parse_guessed_int(Str text, std::int64_t& result) {
  if (digits::scanInt</*RefusesLeadingZero=*/true>(text, result)) [[likely]]
    return true;
  return digits::parseOutOfLine(rt_parse_any_guessed_int, text, result);
}

/// The same, and no digit that a double would not give back, and no whole number beyond 2^53.
MR_INLINE bool rt_parse_guessed_float(Str text, double& result) {
  constexpr std::uint32_t kDigitsAlwaysKept = 15;
  const auto letters = _mm_movemask_epi8(_mm_cmpgt_epi8(digits::load(text.data), _mm_set1_epi8('9')));
  const auto firstLetter = std::countr_zero(static_cast<std::uint32_t>(letters) | (1U << kDigitsAlwaysKept));
  if (text.size <= static_cast<std::uint32_t>(firstLetter) && guessed::startsPlainly(text)) [[likely]]
    return rt_parse_float(text, result);
  return digits::parseOutOfLine(rt_parse_any_guessed_float, text, result);
}

/// Not digits alone, which may be a code.
MR_INLINE bool rt_parse_guessed_date(Str text, std::int64_t& result) {
  return (text.size == iso::kDateSize && guessed::startsAsIsoDate(text) && rt_parse_date(text, result)) ||
         digits::parseOutOfLine(rt_parse_any_guessed_date, text, result);
}

MR_INLINE bool rt_parse_guessed_timestamp(Str text, std::int64_t& result) {
  return (text.size >= iso::kDateSize && guessed::startsAsIsoDate(text) && rt_parse_timestamp(text, result)) ||
         digits::parseOutOfLine(rt_parse_any_guessed_timestamp, text, result);
}

}  // namespace millrace::rt
