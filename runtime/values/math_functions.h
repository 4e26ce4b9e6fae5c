#pragma once

// Python's `math` module. As there, an argument outside a function's domain is an error, and so is a result too large
// for its type. NaN gives NaN.

#include <cstdint>

#include "runtime/abi/task.h"

namespace millrace::rt {

MR_EXPORT void rt_fail_domain(Site site, const char* function, double x) __attribute__((noreturn, cold));

MR_INLINE double rt_sqrt(Task& /*task*/, Site site, double x) {
  if (x < 0) rt_fail_domain(site, "sqrt", x);
  return __builtin_elementwise_sqrt(x);
}

MR_INLINE bool rt_isnan(double x) { return __builtin_isnan(x) != 0; }
MR_INLINE bool rt_isinf(double x) { return __builtin_isinf(x) != 0; }
MR_INLINE double rt_copysign(double x, double sign) { return __builtin_copysign(x, sign); }

MR_EXPORT double rt_cbrt(Task& task, Site site, double x);
MR_EXPORT double rt_exp(Task& task, Site site, double x);
MR_EXPORT double rt_exp2(Task& task, Site site, double x);
MR_EXPORT double rt_expm1(Task& task, Site site, double x);
MR_EXPORT double rt_log(Task& task, Site site, double x);
MR_EXPORT double rt_log2(Task& task, Site site, double x);
MR_EXPORT double rt_log10(Task& task, Site site, double x);
MR_EXPORT double rt_log1p(Task& task, Site site, double x);
MR_EXPORT double rt_sin(Task& task, Site site, double x);
MR_EXPORT double rt_cos(Task& task, Site site, double x);
MR_EXPORT double rt_tan(Task& task, Site site, double x);
MR_EXPORT double rt_asin(Task& task, Site site, double x);
MR_EXPORT double rt_acos(Task& task, Site site, double x);
MR_EXPORT double rt_atan(Task& task, Site site, double x);
MR_EXPORT double rt_sinh(Task& task, Site site, double x);
MR_EXPORT double rt_cosh(Task& task, Site site, double x);
MR_EXPORT double rt_tanh(Task& task, Site site, double x);
MR_EXPORT double rt_asinh(Task& task, Site site, double x);
MR_EXPORT double rt_acosh(Task& task, Site site, double x);
MR_EXPORT double rt_atanh(Task& task, Site site, double x);
MR_EXPORT double rt_erf(Task& task, Site site, double x);
MR_EXPORT double rt_erfc(Task& task, Site site, double x);
MR_EXPORT double rt_gamma(Task& task, Site site, double x);
MR_EXPORT double rt_lgamma(Task& task, Site site, double x);

MR_EXPORT double rt_log_in_base(Task& task, Site site, double x, double base);
MR_EXPORT double rt_fmod(Task& task, Site site, double x, double y);
MR_EXPORT double rt_hypot(Task& task, Site site, double x, double y);
MR_EXPORT double rt_atan2(double y, double x);

MR_EXPORT std::int64_t rt_gcd(Task& task, Site site, std::int64_t a, std::int64_t b);
MR_EXPORT std::int64_t rt_isqrt(Task& task, Site site, std::int64_t n);
MR_EXPORT std::int64_t rt_factorial(Task& task, Site site, std::int64_t n);
MR_EXPORT std::int64_t rt_perm(Task& task, Site site, std::int64_t n, std::int64_t k);
MR_EXPORT std::int64_t rt_comb(Task& task, Site site, std::int64_t n, std::int64_t k);

}  // namespace millrace::rt
