#include "runtime/values/exact_sum.h"

#include <cmath>
#include <cstdlib>
#include <functional>
#include <limits>
#include <span>

#include "tests/shuffle/support.h"

namespace millrace::rt {
namespace {

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kMax = std::numeric_limits<double>::max();

/// Adds bit by bit, and lets strtod round the exact result, written in hexadecimal.
double referenceSum(std::span<const double> terms) {
  constexpr int kLowestExponent = -1128;
  std::vector<std::int64_t> bits(2200);
  for (const double term : terms) {
    int exponent = 0;
    const auto mantissa = static_cast<std::uint64_t>(std::ldexp(std::frexp(std::abs(term), &exponent), 53));
    for (int bit = 0; bit < 53; ++bit) {
      if ((mantissa >> bit) % 2 == 1) bits[exponent - 53 + bit - kLowestExponent] += term < 0 ? -1 : 1;
    }
  }
  for (const int sign : {1, -1}) {
    std::string digits;
    std::int64_t carry = 0;
    for (std::size_t i = 0; i < bits.size(); i += 4) {
      carry += sign * (bits[i] + (2 * bits[i + 1]) + (4 * bits[i + 2]) + (8 * bits[i + 3]));
      digits += "0123456789abcdef"[carry & 15];
      carry >>= 4;
    }
    if (carry < 0) continue;
    std::ranges::reverse(digits);
    return sign * std::strtod(("0x" + digits + "p" + std::to_string(kLowestExponent)).c_str(), nullptr);
  }
  return std::nan("");
}

FloatSum throughRecord(Task& task, FloatSum sum) {
  const auto bound = static_cast<std::size_t>(rt_float_sum_bound(sum));
  const Padded bytes(written(bound, [&](char* at) { return rt_float_sum_put(task, at, sum); }));
  const char* cursor = bytes.str().data;
  rt_float_sum_get(task, cursor, sum);
  EXPECT_EQ(cursor, bytes.str().view().end());
  return sum;
}

/// Splits the terms at random, and sends some parts through a record.
FloatSum sumInParts(Task& task, Random& random, std::span<const double> terms) {
  FloatSum sum{};
  if (terms.size() < 2 || below(random, 3) == 0) {
    for (const double term : terms) rt_float_sum_add(task, sum, term);
  } else {
    const std::size_t cut = below(random, terms.size());
    sum = sumInParts(task, random, terms.first(cut));
    FloatSum rest = sumInParts(task, random, terms.subspan(cut));
    rt_float_sum_merge(task, sum, rest);
  }
  return below(random, 2) == 0 ? throughRecord(task, sum) : sum;
}

/// Compares bits, in several orders.
void expectSum(std::vector<double> terms, double expected) {
  Task task;
  Random random(terms.size());
  for (int order = 0; order < 6; ++order) {
    FloatSum sum = sumInParts(task, random, terms);
    const double result = rt_float_sum_finish(task, sum);
    ASSERT_EQ(std::bit_cast<std::uint64_t>(result), std::bit_cast<std::uint64_t>(expected))
        << result << " for " << expected << ", of " << testing::PrintToString(terms);
    std::ranges::shuffle(terms, random);
  }
}

TEST(FloatSum, EqualsTheExactSumRoundedOnce) {
  const auto scaled = [](Random& r, int lowest, std::size_t span) {
    return std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(r), lowest + static_cast<int>(below(r, span)));
  };
  const std::vector<std::function<double(Random&)>> kinds{
      [](Random& r) { return (static_cast<double>(below(r, 1000)) / 10) - 30; },
      [&](Random& r) { return scaled(r, -1074, 2098); },
      [&](Random& r) { return scaled(r, -100, 200); },
      [&](Random& r) { return scaled(r, -1074, 130); },
      [&](Random& r) { return scaled(r, 1020, 4); },
      [](Random& r) { return std::ldexp(r() % 2 ? 1 : -1, 53 * static_cast<int>(below(r, 5))); },
  };
  Random random(1);
  for (const auto& kind : kinds) {
    for (int round = 0; round < 150; ++round) {
      std::vector<double> terms(below(random, round % 50 == 0 ? 5000 : 20));
      std::ranges::generate(terms, [&] { return kind(random); });
      // Cancelling most terms brings the small ones to light.
      for (const double term : std::vector(terms)) {
        if (round % 2 == 0 && below(random, 8) != 0) terms.push_back(-term);
      }
      ASSERT_NO_FATAL_FAILURE(expectSum(terms, referenceSum(terms)));
    }
  }
}

TEST(FloatSum, BreaksTiesOnTheSmallestTerm) {
  expectSum({0x1p53, 1}, 0x1p53);
  expectSum({0x1p53, 1, 5e-324}, 0x1p53 + 2);
  expectSum({-0x1p53, -3, 5e-324}, -0x1p53 - 2);
}

TEST(FloatSum, IsInfiniteOnlyIfTheResultIsTooLarge) {
  expectSum({kMax, kMax, -kMax}, kMax);
  expectSum({kMax, kMax, -kMax, -kMax, 5e-324}, 5e-324);
  expectSum({kMax, 0x1p970, -5e-324}, kMax);
  expectSum({kMax, 0x1p970}, kInf);
  expectSum(std::vector(5000, -kMax), -kInf);
}

TEST(FloatSum, FollowsIeeeOnInfinitiesAndNaN) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  expectSum({1, kInf, -kMax, -kMax}, kInf);
  expectSum({-kInf, 2, -kInf}, -kInf);
  expectSum({kInf, 1, -kInf}, nan);
  expectSum({1, -nan, kInf}, nan);
}

TEST(FloatSum, ZeroIsPositive) {
  expectSum({}, 0.0);
  expectSum({-0.0, -0.0}, 0.0);
  expectSum({1e300, 1, 1e-300, -1e300, -1, -1e-300}, 0.0);
}

TEST(IntSum, MayLeaveTheRangeOnTheWay) {
  constexpr std::int64_t kLeast = std::numeric_limits<std::int64_t>::min();
  Task task;
  IntSum up{};
  IntSum down{};
  for (int i = 0; i < 5; ++i) {
    rt_int_sum_subtract(up, kLeast);
    rt_int_sum_add(down, kLeast);
  }
  rt_int_sum_add(up, -7);
  rt_int_sum_merge(up, down);
  EXPECT_EQ(rt_int_sum_finish(task, nullptr, up), -7);
}

TEST(IntSum, IsCheckedAtTheEndAndSurvivesARecord) {
  Task task;
  for (const std::int64_t edge : {std::numeric_limits<std::int64_t>::min(), std::numeric_limits<std::int64_t>::max()}) {
    for (const std::int64_t beyond : {0, edge < 0 ? -1 : 1}) {
      IntSum sum{};
      rt_int_sum_add(sum, edge);
      rt_int_sum_add(sum, beyond);
      const Padded bytes(written(beyond == 0 ? 9 : 17, [&](char* at) { return rt_int_sum_put(at, sum); }));
      const char* cursor = bytes.str().data;
      IntSum read{};
      rt_int_sum_get(cursor, read);
      EXPECT_EQ(cursor, bytes.str().view().end());
      EXPECT_TRUE(read.value() == __int128_t{edge} + beyond);
      try {
        EXPECT_EQ(rt_int_sum_finish(task, "here", read), edge);
        EXPECT_EQ(beyond, 0);
      } catch (const JobError& error) {
        EXPECT_STREQ(error.what(),
                     edge < 0 ? "integer overflow: the sum is -9223372036854775809, which does not fit 64 bits"
                              : "integer overflow: the sum is 9223372036854775808, which does not fit 64 bits");
        EXPECT_EQ(error.site(), "here");
        EXPECT_NE(beyond, 0);
      }
    }
  }
}

}  // namespace
}  // namespace millrace::rt
