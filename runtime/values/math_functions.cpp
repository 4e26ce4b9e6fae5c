#include "runtime/values/math_functions.h"

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numeric>
#include <string>
#include <utility>

#include "runtime/values/arithmetic.h"
#include "runtime/values/float_text.h"

namespace millrace::rt {
namespace {

std::string show(double value) { return showFloat(value); }
std::string show(std::int64_t value) { return std::to_string(value); }

std::string showCall(const char* function, auto first, auto... rest) {
  return ((function + ("(" + show(first))) + ... + (", " + show(rest))) + ")";
}

[[noreturn]] void raiseUndefined(Site site, const char* function, auto... arguments) {
  raise(site, showCall(function, arguments...) + " is not defined");
}

[[noreturn]] void raiseOverflow(Site site, const char* function, auto... arguments) {
  raise(site, "integer overflow in " + showCall(function, arguments...));
}

/// `result`, unless it is a NaN or an infinity that does not come from the arguments.
double checked(Site site, const char* function, double result, std::same_as<double> auto... arguments) {
  if (std::isfinite(result)) [[likely]]
    return result;
  if (std::isnan(result) && !(std::isnan(arguments) || ...)) raiseUndefined(site, function, arguments...);
  if ((std::isfinite(arguments) && ...)) raise(site, showCall(function, arguments...) + " has no finite value");
  return result;
}

/// Multiplies `k` factors from `n` down. False on overflow, which comes within 21 steps.
bool fallingProduct(std::int64_t n, std::int64_t k, std::int64_t& product) {
  product = 1;
  for (std::int64_t i = 0; i < k; ++i) {
    if (__builtin_mul_overflow(product, n - i, &product)) return false;
  }
  return true;
}

}  // namespace

void rt_fail_domain(Site site, const char* function, double x) { raiseUndefined(site, function, x); }

double rt_cbrt(Task& /*task*/, Site site, double x) { return checked(site, "cbrt", std::cbrt(x), x); }
double rt_exp(Task& /*task*/, Site site, double x) { return checked(site, "exp", std::exp(x), x); }
double rt_exp2(Task& /*task*/, Site site, double x) { return checked(site, "exp2", std::exp2(x), x); }
double rt_expm1(Task& /*task*/, Site site, double x) { return checked(site, "expm1", std::expm1(x), x); }
double rt_log(Task& /*task*/, Site site, double x) { return checked(site, "log", std::log(x), x); }
double rt_log2(Task& /*task*/, Site site, double x) { return checked(site, "log2", std::log2(x), x); }
double rt_log10(Task& /*task*/, Site site, double x) { return checked(site, "log10", std::log10(x), x); }
double rt_log1p(Task& /*task*/, Site site, double x) { return checked(site, "log1p", std::log1p(x), x); }
double rt_sin(Task& /*task*/, Site site, double x) { return checked(site, "sin", std::sin(x), x); }
double rt_cos(Task& /*task*/, Site site, double x) { return checked(site, "cos", std::cos(x), x); }
double rt_tan(Task& /*task*/, Site site, double x) { return checked(site, "tan", std::tan(x), x); }
double rt_asin(Task& /*task*/, Site site, double x) { return checked(site, "asin", std::asin(x), x); }
double rt_acos(Task& /*task*/, Site site, double x) { return checked(site, "acos", std::acos(x), x); }
double rt_atan(Task& /*task*/, Site site, double x) { return checked(site, "atan", std::atan(x), x); }
double rt_sinh(Task& /*task*/, Site site, double x) { return checked(site, "sinh", std::sinh(x), x); }
double rt_cosh(Task& /*task*/, Site site, double x) { return checked(site, "cosh", std::cosh(x), x); }
double rt_tanh(Task& /*task*/, Site site, double x) { return checked(site, "tanh", std::tanh(x), x); }
double rt_asinh(Task& /*task*/, Site site, double x) { return checked(site, "asinh", std::asinh(x), x); }
double rt_acosh(Task& /*task*/, Site site, double x) { return checked(site, "acosh", std::acosh(x), x); }
double rt_atanh(Task& /*task*/, Site site, double x) { return checked(site, "atanh", std::atanh(x), x); }
double rt_erf(Task& /*task*/, Site site, double x) { return checked(site, "erf", std::erf(x), x); }
double rt_erfc(Task& /*task*/, Site site, double x) { return checked(site, "erfc", std::erfc(x), x); }
double rt_gamma(Task& /*task*/, Site site, double x) { return checked(site, "gamma", std::tgamma(x), x); }

double rt_lgamma(Task& /*task*/, Site site, double x) {
  int sign = 0;  // std::lgamma would write it to a global, which threads share.
  return checked(site, "lgamma", lgamma_r(x, &sign), x);
}

double rt_log_in_base(Task& /*task*/, Site site, double x, double base) {
  if (x <= 0 || base <= 0 || base == 1) raiseUndefined(site, "log", x, base);
  return std::log(x) / std::log(base);
}

double rt_fmod(Task& /*task*/, Site site, double x, double y) { return checked(site, "fmod", std::fmod(x, y), x, y); }
double rt_hypot(Task& /*task*/, Site site, double x, double y) {
  return checked(site, "hypot", std::hypot(x, y), x, y);
}
double rt_atan2(double y, double x) { return std::atan2(y, x); }

std::int64_t rt_gcd(Task& /*task*/, Site site, std::int64_t a, std::int64_t b) {
  const std::uint64_t divisor = std::gcd(magnitude(a), magnitude(b));
  if (!std::in_range<std::int64_t>(divisor)) raiseOverflow(site, "gcd", a, b);
  return static_cast<std::int64_t>(divisor);
}

std::int64_t rt_isqrt(Task& /*task*/, Site site, std::int64_t n) {
  if (n < 0) raiseUndefined(site, "isqrt", n);
  // Rounding to a float can make the root one too large, and never too small.
  const auto root = static_cast<std::int64_t>(std::sqrt(static_cast<double>(n)));
  return root * root > n ? root - 1 : root;
}

std::int64_t rt_factorial(Task& /*task*/, Site site, std::int64_t n) {
  if (n < 0) raiseUndefined(site, "factorial", n);
  std::int64_t product = 0;
  if (!fallingProduct(n, n, product)) raiseOverflow(site, "factorial", n);
  return product;
}

std::int64_t rt_perm(Task& /*task*/, Site site, std::int64_t n, std::int64_t k) {
  if (n < 0 || k < 0) raiseUndefined(site, "perm", n, k);
  std::int64_t product = 0;
  if (k <= n && !fallingProduct(n, k, product)) raiseOverflow(site, "perm", n, k);
  return product;
}

std::int64_t rt_comb(Task& /*task*/, Site site, std::int64_t n, std::int64_t k) {
  if (n < 0 || k < 0) raiseUndefined(site, "comb", n, k);
  if (k > n) return 0;
  __int128_t ways = 1;
  for (std::int64_t i = 0; i < std::min(k, n - k); ++i) {
    ways = ways * (n - i) / (i + 1);
    if (ways > std::numeric_limits<std::int64_t>::max()) raiseOverflow(site, "comb", n, k);
  }
  return static_cast<std::int64_t>(ways);
}

}  // namespace millrace::rt
