#include "runtime/values/arithmetic.h"

#include <cmath>

#include "runtime/values/convert.h"
#include "runtime/values/math_functions.h"
#include "tests/values/text_fixture.h"

namespace millrace::rt {
namespace {

using Arithmetic = TextFixture;

constexpr std::int64_t kLargestInt = std::numeric_limits<std::int64_t>::max();

TEST_F(Arithmetic, DividesTowardsMinusInfinity) {
  for (std::int64_t left = -9; left <= 9; ++left) {
    for (const std::int64_t right : {-4, -3, -1, 1, 2, 5}) {
      const auto x = static_cast<double>(left);
      const auto y = static_cast<double>(right);
      EXPECT_EQ(rt_int_floor_divide(task, nullptr, left, right), std::floor(x / y));
      EXPECT_EQ(rt_int_modulo(task, nullptr, left, right), x - (y * std::floor(x / y)));
      EXPECT_EQ(rt_float_floor_divide(x, y), std::floor(x / y));
      EXPECT_EQ(rt_float_modulo(x, y), x - (y * std::floor(x / y)));
    }
  }
  EXPECT_EQ(rt_float_floor_divide(1, 0.1), 9);
  EXPECT_TRUE(std::isinf(rt_float_floor_divide(1, 0)));
  EXPECT_TRUE(std::isnan(rt_float_modulo(1, 0)));
}

TEST_F(Arithmetic, RoundsAQuotientOfIntsOnce) {
  // Made a float first, the dividend would lose its last bit, and the quotient would end in .5.
  EXPECT_EQ(rt_int_divide(task, nullptr, 9007199254740993, 3), 3002399751580331.0);
  EXPECT_EQ(rt_int_divide(task, nullptr, kSmallestInt, -1), 0x1p63);
  EXPECT_EQ(rt_int_divide(task, nullptr, 1, kSmallestInt), -0x1p-63);
}

TEST_F(Arithmetic, ReachesTheEndsOfTheRange) {
  EXPECT_EQ(rt_int_modulo(task, nullptr, kSmallestInt, -1), 0);
  EXPECT_EQ(rt_int_power(task, nullptr, -2, 63), kSmallestInt);
  EXPECT_EQ(rt_int_power(task, nullptr, -1, kLargestInt), -1);
  EXPECT_EQ(rt_int_shift_left(task, nullptr, -1, 63), kSmallestInt);
  EXPECT_EQ(rt_int_shift_left(task, nullptr, 0, 100), 0);
  EXPECT_EQ(rt_int_shift_right(task, nullptr, -5, 100), -1);
  EXPECT_EQ(rt_truncate(task, nullptr, -0x1p63), kSmallestInt);
  EXPECT_EQ(rt_str_to_int_in_base(task, nullptr, text(" -0x8000000000000000"), 16), kSmallestInt);
  EXPECT_EQ(rt_isqrt(task, nullptr, kLargestInt), 3037000499);
  EXPECT_EQ(rt_isqrt(task, nullptr, (std::int64_t{3037000499} * 3037000499) - 1), 3037000498);
  EXPECT_EQ(rt_comb(task, nullptr, 66, 33), 7219428434016265740);
}

TEST_F(Arithmetic, RefusesWhatNoIntHolds) {
  EXPECT_THAT([&] { rt_int_divide(task, nullptr, 1, 0); }, failsWith("division by zero"));
  EXPECT_THAT([&] { rt_int_modulo(task, nullptr, 1, 0); }, failsWith("division by zero"));
  EXPECT_THAT([&] { rt_int_floor_divide(task, nullptr, kSmallestInt, -1); }, failsWith("overflow"));
  EXPECT_THAT([&] { rt_int_power(task, nullptr, 2, 63); }, failsWith("overflow"));
  EXPECT_THAT([&] { rt_int_power(task, nullptr, kLargestInt, 2); }, failsWith("overflow"));
  EXPECT_THAT([&] { rt_int_power(task, nullptr, 2, -1); }, failsWith("negative power"));
  EXPECT_THAT([&] { rt_int_shift_left(task, nullptr, 1, 63); }, failsWith("overflow"));
  EXPECT_THAT([&] { rt_int_shift_left(task, nullptr, 1, 64); }, failsWith("overflow"));
  EXPECT_THAT([&] { rt_int_shift_right(task, nullptr, 1, -1); }, failsWith("negative shift"));
  EXPECT_THAT([&] { rt_int_abs(task, nullptr, kSmallestInt); }, failsWith("overflow"));
  EXPECT_THAT([&] { rt_truncate(task, nullptr, 0x1p63); }, failsWith("out of range"));
  EXPECT_THAT([&] { rt_round(task, nullptr, std::nan("")); }, failsWith("nan"));
  EXPECT_THAT([&] { rt_int_round_to(task, nullptr, kLargestInt, -1); }, failsWith("overflow"));
  EXPECT_THAT([&] { rt_comb(task, nullptr, 68, 34); }, failsWith("overflow"));
  EXPECT_THAT([&] { rt_factorial(task, nullptr, kLargestInt); }, failsWith("overflow"));
}

TEST_F(Arithmetic, RoundsTheExactValueHalfToEven) {
  EXPECT_EQ(rt_round(task, nullptr, 2.5), 2);
  EXPECT_EQ(rt_round(task, nullptr, -3.5), -4);
  EXPECT_EQ(rt_float_round_to(task, nullptr, 2.675, 2), 2.67);
  EXPECT_EQ(rt_float_round_to(task, nullptr, 0.125, 2), 0.12);
  EXPECT_EQ(rt_float_round_to(task, nullptr, 0.15, 1), 0.1);
  EXPECT_EQ(rt_float_round_to(task, nullptr, 1.26e-30, 31), 1.3e-30);
  EXPECT_EQ(rt_float_round_to(task, nullptr, 250, -2), 200);
  EXPECT_EQ(rt_float_round_to(task, nullptr, 50, -2), 0);
  EXPECT_EQ(rt_float_round_to(task, nullptr, -50.5, -2), -100);
  EXPECT_EQ(rt_float_round_to(task, nullptr, 1e300, kSmallestInt), 0);
  EXPECT_EQ(rt_int_round_to(task, nullptr, -350, -2), -400);
  EXPECT_THAT([&] { rt_float_round_to(task, nullptr, 1.7e308, -308); }, failsWith("too large"));
}

TEST_F(Arithmetic, ChecksDomains) {
  EXPECT_THAT([&] { rt_sqrt(task, nullptr, -1); }, failsWith("sqrt(-1.0) is not defined"));
  EXPECT_THAT([&] { rt_fmod(task, nullptr, 1, 0); }, failsWith("fmod(1.0, 0.0) is not defined"));
  EXPECT_THAT([&] { rt_log(task, nullptr, 0); }, failsWith("log(0.0) has no finite value"));
  EXPECT_TRUE(std::isnan(rt_log(task, nullptr, std::nan(""))));
  EXPECT_TRUE(std::isinf(rt_exp(task, nullptr, HUGE_VAL)));
}

TEST_F(Arithmetic, ConvertsCharacters) {
  EXPECT_EQ(rt_chr(task, nullptr, 0x1F600).view(), "😀");
  EXPECT_EQ(rt_ord(task, nullptr, text("😀")), 0x1F600);
  EXPECT_THAT([&] { rt_chr(task, nullptr, 0xD800); }, failsWith("no character"));
  EXPECT_THAT([&] { rt_ord(task, nullptr, text("")); }, failsWith("one character"));
}

}  // namespace
}  // namespace millrace::rt
