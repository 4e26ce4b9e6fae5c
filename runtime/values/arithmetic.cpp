#include "runtime/values/arithmetic.h"

#include <bit>
#include <cmath>
#include <string>
#include <string_view>

namespace millrace::rt {

void rt_fail_operation(Site site, std::int64_t left, const char* operation, std::int64_t right) {
  const std::string_view symbol = operation;
  const std::string written = std::to_string(left) + " " + operation + " " + std::to_string(right);
  if (right == 0) raise(site, "division by zero in " + written);
  if (right < 0 && symbol == "**") {
    raise(site, "an int cannot be raised to a negative power, as in " + written + "\nhelp: make the base a float");
  }
  if (right < 0 && (symbol == "<<" || symbol == ">>")) raise(site, "negative shift count in " + written);
  raise(site, "integer overflow in " + written);
}

void rt_fail_abs(Site site) { raise(site, "integer overflow in abs(" + std::to_string(kSmallestInt) + ")"); }

double rt_int_divide_slow(Site site, std::int64_t left, std::int64_t right) {
  if (right == 0) rt_fail_operation(site, left, "/", right);
  // A quotient of 64 bits or more, whose last bit also stands for the remainder, rounds as the exact one does.
  const int scale = 63 + std::countl_zero(magnitude(left));
  const __uint128_t scaled = static_cast<__uint128_t>(magnitude(left)) << static_cast<unsigned>(scale);
  const __uint128_t quotient = scaled / magnitude(right) | static_cast<unsigned>(scaled % magnitude(right) != 0);
  const double result = std::ldexp(static_cast<double>(quotient), -scale);
  return (left < 0) == (right < 0) ? result : -result;
}

std::int64_t rt_int_power_slow(Site site, std::int64_t base, std::int64_t exponent) {
  bool fails = exponent < 0;
  std::int64_t result = 1;
  std::int64_t square = base;
  for (std::int64_t rest = exponent; rest > 0; rest /= 2) {
    if (rest % 2 != 0) fails |= __builtin_mul_overflow(result, square, &result);
    if (rest > 1) fails |= __builtin_mul_overflow(square, square, &square);
  }
  if (fails) rt_fail_operation(site, base, "**", exponent);
  return result;
}

double rt_float_floor_divide(double left, double right) {
  if (right == 0) return left / right;
  // Flooring `left / right` would be wrong where the division rounds up to a whole number, as in 1 // 0.1.
  const double remainder = std::fmod(left, right);
  double quotient = (left - remainder) / right;
  if (remainder != 0 && (remainder < 0) != (right < 0)) quotient -= 1;
  if (quotient == 0) return std::copysign(0.0, left / right);
  const double whole = std::floor(quotient);
  return quotient - whole > 0.5 ? whole + 1 : whole;
}

double rt_float_modulo(double left, double right) {
  const double remainder = std::fmod(left, right);
  if (remainder == 0) return std::copysign(0.0, right);
  return (remainder < 0) == (right < 0) ? remainder : remainder + right;
}

double rt_float_power_slow(double base, double exponent) { return std::pow(base, exponent); }

}  // namespace millrace::rt
