#pragma once

// Conversions between the plain types, and rounding. A value that has no counterpart is an error.

#include <cstdint>

#include "runtime/values/parse_number.h"

namespace millrace::rt {

/// `type` is what the text should have spelled: "int", "float" or "bool".
MR_EXPORT void rt_fail_parse(Site site, Str text, const char* type) __attribute__((noreturn, cold));
MR_EXPORT void rt_fail_float_to_int(Site site, double value) __attribute__((noreturn, cold));

MR_INLINE std::int64_t rt_str_to_int(Task& /*task*/, Site site, Str text) {
  std::int64_t value = 0;
  if (!rt_parse_int(text, value)) rt_fail_parse(site, text, "int");
  return value;
}

MR_INLINE double rt_str_to_float(Task& /*task*/, Site site, Str text) {
  double value = 0;
  if (!rt_parse_float(text, value)) rt_fail_parse(site, text, "float");
  return value;
}

MR_INLINE bool rt_str_to_bool(Task& /*task*/, Site site, Str text) {
  bool value = false;
  if (!rt_parse_bool(text, value)) rt_fail_parse(site, text, "bool");
  return value;
}

/// Takes spaces around, a sign, and in bases 2, 8 and 16 the prefix `0b`, `0o` or `0x`.
MR_EXPORT std::int64_t rt_str_to_int_in_base(Task& task, Site site, Str text, std::int64_t base);

/// Drops the fraction. False for NaN and for what is out of range.
MR_INLINE bool rt_try_truncate(double value, std::int64_t& result) {
  const bool fits = value >= -0x1p63 && value < 0x1p63;
  if (fits) result = static_cast<std::int64_t>(value);
  return fits;
}

MR_INLINE std::int64_t rt_truncate(Task& /*task*/, Site site, double value) {
  std::int64_t result = 0;
  if (!rt_try_truncate(value, result)) rt_fail_float_to_int(site, value);
  return result;
}

MR_INLINE std::int64_t rt_floor(Task& task, Site site, double value) {
  return rt_truncate(task, site, __builtin_floor(value));
}

MR_INLINE std::int64_t rt_ceil(Task& task, Site site, double value) {
  return rt_truncate(task, site, __builtin_ceil(value));
}

/// Halves go to the even neighbour, here and below.
MR_INLINE std::int64_t rt_round(Task& task, Site site, double value) {
  return rt_truncate(task, site, __builtin_rint(value));
}

/// The float nearest to the exact `value` rounded to `digits` decimal places, which may be negative.
MR_EXPORT double rt_float_round_to(Task& task, Site site, double value, std::int64_t digits);
MR_EXPORT std::int64_t rt_int_round_to(Task& task, Site site, std::int64_t value, std::int64_t digits);

MR_EXPORT std::int64_t rt_ord(Task& task, Site site, Str character);
MR_EXPORT Str rt_chr(Task& task, Site site, std::int64_t code);

}  // namespace millrace::rt
