#pragma once

// The operators on numbers that take more than one instruction, with Python's results.
// On ints, overflow and division by zero are errors. On floats they give infinities and NaNs.

#include <cstdint>
#include <limits>

#include "runtime/abi/task.h"

namespace millrace::rt {

inline constexpr std::int64_t kSmallestInt = std::numeric_limits<std::int64_t>::min();

/// The absolute value, which here even the smallest int has.
constexpr std::uint64_t magnitude(std::int64_t value) {
  return value < 0 ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
}

/// Reports why `left operation right` has no result among the ints.
MR_EXPORT void rt_fail_operation(Site site, std::int64_t left, const char* operation, std::int64_t right)
    __attribute__((noreturn, cold));
MR_EXPORT void rt_fail_abs(Site site) __attribute__((noreturn, cold));

MR_EXPORT double rt_int_divide_slow(Site site, std::int64_t left, std::int64_t right);

/// The float nearest to the exact quotient.
MR_INLINE double rt_int_divide(Task& /*task*/, Site site, std::int64_t left, std::int64_t right) {
  constexpr std::int64_t kExact = std::int64_t{1} << 53;
  if (right == 0 || left < -kExact || left > kExact || right < -kExact || right > kExact) [[unlikely]]
    return rt_int_divide_slow(site, left, right);
  return static_cast<double>(left) / static_cast<double>(right);
}

MR_INLINE std::int64_t rt_int_floor_divide(Task& /*task*/, Site site, std::int64_t left, std::int64_t right) {
  if (right > 0) [[likely]]
    return left / right - static_cast<std::int64_t>(left % right < 0);
  if (right == 0 || (right == -1 && left == kSmallestInt)) rt_fail_operation(site, left, "//", right);
  return left / right - static_cast<std::int64_t>(left % right > 0);
}

/// It has the sign of `right`.
MR_INLINE std::int64_t rt_int_modulo(Task& /*task*/, Site site, std::int64_t left, std::int64_t right) {
  if (right == 0) [[unlikely]]
    rt_fail_operation(site, left, "%", right);
  if (right == -1) return 0;  // The processor would trap on the smallest int.
  const std::int64_t remainder = left % right;
  const bool hasOtherSign = right > 0 ? remainder < 0 : remainder > 0;
  return hasOtherSign ? remainder + right : remainder;
}

MR_EXPORT std::int64_t rt_int_power_slow(Site site, std::int64_t base, std::int64_t exponent);

MR_INLINE std::int64_t rt_int_power(Task& /*task*/, Site site, std::int64_t base, std::int64_t exponent) {
  std::int64_t square = 0;
  if (exponent == 2 && !__builtin_mul_overflow(base, base, &square)) return square;
  return rt_int_power_slow(site, base, exponent);
}

MR_INLINE std::int64_t rt_int_shift_left(Task& /*task*/, Site site, std::int64_t value, std::int64_t count) {
  const std::int64_t distance = count & 63;
  const std::int64_t shifted = value << distance;
  if (count < 0 || (count > 63 && value != 0) || shifted >> distance != value) [[unlikely]]
    rt_fail_operation(site, value, "<<", count);
  return shifted;
}

MR_INLINE std::int64_t rt_int_shift_right(Task& /*task*/, Site site, std::int64_t value, std::int64_t count) {
  if (count < 0) [[unlikely]]
    rt_fail_operation(site, value, ">>", count);
  return value >> (count > 63 ? 63 : count);
}

MR_INLINE std::int64_t rt_int_abs(Task& /*task*/, Site site, std::int64_t value) {
  if (value == kSmallestInt) [[unlikely]]
    rt_fail_abs(site);
  return value < 0 ? -value : value;
}

MR_INLINE double rt_float_abs(double value) { return __builtin_fabs(value); }

MR_EXPORT double rt_float_floor_divide(double left, double right);
MR_EXPORT double rt_float_modulo(double left, double right);
MR_EXPORT double rt_float_power_slow(double base, double exponent);

MR_INLINE double rt_float_power(double base, double exponent) {
  return exponent == 2 ? base * base : rt_float_power_slow(base, exponent);
}

}  // namespace millrace::rt
