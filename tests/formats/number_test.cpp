#include <gtest/gtest.h>

#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <random>
#include <string>

#include "runtime/values/parse_number.h"
#include "runtime/values/write_number.h"

namespace millrace::rt {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// What follows the text looks like more of a number, and must not matter.
template <typename T>
std::optional<T> parseWith(bool (*parse)(Str, T&), const std::string& text) {
  std::array<std::optional<T>, 4> results;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::string padded = text + std::string(kPadding, "7.-e"[i]);
    T value{};
    if (parse({.data = padded.data(), .size = static_cast<std::uint32_t>(text.size())}, value)) results[i] = value;
    EXPECT_EQ(testing::PrintToString(results[i]), testing::PrintToString(results[0])) << text;
  }
  return results[0];
}

template <typename T>
std::optional<T> fromChars(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

template <typename T>
std::string writeWith(char* (*write)(char*, T), T value) {
  std::array<char, kMaxNumberBytes> buffer{};
  return {buffer.data(), write(buffer.data(), value)};
}

/// Python's rule, applied to the standard library's shortest digits.
std::string pythonRepr(double value) {
  const bool isFixed = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
  std::array<char, 64> buffer{};
  const auto format = isFixed ? std::chars_format::fixed : std::chars_format::scientific;
  const std::string text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, format).ptr);
  return isFixed && !text.contains('.') ? text + ".0" : text;
}

TEST(ParseNumber, AgreesWithFromChars) {
  std::mt19937_64 random(GTEST_FLAG_GET(random_seed));
  const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
  for (int round = 0; round < 20'000; ++round) {
    std::string text = random() % 2 == 0 ? "-" : "";
    for (auto count = random() % 22; count > 0; --count) text += static_cast<char>('0' + (random() % 10));
    for (auto count = random() % 3; count > 0; --count)
      text.insert(random() % (text.size() + 1), 1, "......-/:\xB0"[random() % 10]);
    ASSERT_EQ(parseWith(rt_parse_int, text), fromChars<std::int64_t>(text)) << text;
    ASSERT_EQ(parseWith(rt_parse_float, text).transform(bits), fromChars<double>(text).transform(bits)) << text;
  }
}

TEST(ParseNumber, IntSpellings) {
  EXPECT_EQ(parseWith(rt_parse_int, " +12\t"), 12);
  EXPECT_EQ(parseWith(rt_parse_int, "-9223372036854775808"), std::numeric_limits<std::int64_t>::min());
  EXPECT_EQ(parseWith(rt_parse_int, "0000000000000000000000007"), 7);
  for (const char* bad : {"", " ", "-", "+", "+-1", "++1", "1 2", "1.0", "1e3", "0x1", "9223372036854775808"})
    EXPECT_EQ(parseWith(rt_parse_int, bad), std::nullopt) << bad;
}

TEST(ParseNumber, FloatSpellings) {
  EXPECT_EQ(parseWith(rt_parse_float, " +2.5E3 "), 2500.0);
  EXPECT_EQ(parseWith(rt_parse_float, "-Infinity"), -kInfinity);
  EXPECT_EQ(parseWith(rt_parse_float, "1e-999"), 0.0);
  EXPECT_TRUE(std::isnan(parseWith(rt_parse_float, "NaN").value_or(0)));
  for (const char* bad : {"", ".", "-.", "+-1", "1e", "1e999", "-1e999", "1,5", "nan(1)", "0x1p3"})
    EXPECT_EQ(parseWith(rt_parse_float, bad), std::nullopt) << bad;
}

TEST(ParseNumber, BoolSpellings) {
  for (const char* text : {"true", "TRUE", " tRue"}) EXPECT_EQ(parseWith(rt_parse_bool, text), true);
  for (const char* text : {"false", "False", "FALSE "}) EXPECT_EQ(parseWith(rt_parse_bool, text), false);
  for (const char* bad : {"", "1", "tru", "fals", "truee", "falsee"})
    EXPECT_EQ(parseWith(rt_parse_bool, bad), std::nullopt) << bad;
}

TEST(WriteNumber, IntsAgreeWithToString) {
  std::mt19937_64 random(GTEST_FLAG_GET(random_seed));
  const auto check = [](std::int64_t value) { ASSERT_EQ(writeWith(rt_write_int, value), std::to_string(value)); };
  for (int round = 0; round < 100'000; ++round) check(static_cast<std::int64_t>(random()) >> (round % 64));
  for (std::int64_t value = 0; value < 10'000; ++value) check(value * 10'001);
  for (std::int64_t power = 1; power <= std::numeric_limits<std::int64_t>::max() / 10; power *= 10) {
    check(power * 10);
    check(1 - (power * 10));
  }
  check(std::numeric_limits<std::int64_t>::min());
}

TEST(WriteNumber, FloatsStayWithinTheirBytes) {
  for (int exponent = -30; exponent < 60; ++exponent) {
    std::string buffer(2 * kMaxNumberBytes, '#');
    rt_write_float(buffer.data(), std::ldexp(-4.0 / 3, exponent));
    EXPECT_EQ(buffer.substr(kMaxNumberBytes), std::string(kMaxNumberBytes, '#')) << exponent;
  }
}

TEST(WriteNumber, FloatsAreAsInPython) {
  EXPECT_EQ(writeWith(rt_write_float, -0.0), "-0.0");
  EXPECT_EQ(writeWith(rt_write_float, 1e16), "1e+16");
  EXPECT_EQ(writeWith(rt_write_float, 9999999999999998.0), "9999999999999998.0");
  EXPECT_EQ(writeWith(rt_write_float, 0.0001), "0.0001");
  EXPECT_EQ(writeWith(rt_write_float, 0.00001), "1e-05");
  EXPECT_EQ(writeWith(rt_write_float, -kInfinity), "-inf");
  EXPECT_EQ(writeWith(rt_write_float, -std::nan("")), "nan");
  std::mt19937_64 random(GTEST_FLAG_GET(random_seed));
  for (int round = 0; round < 50'000; ++round) {
    const auto whole = static_cast<double>(static_cast<std::int64_t>(random()) >> (round % 64));
    for (const double value : {std::bit_cast<double>(random()), whole, whole / 100, whole / 1e9}) {
      if (!std::isnan(value)) ASSERT_EQ(writeWith(rt_write_float, value), pythonRepr(value));
    }
  }
}

TEST(WriteNumber, Bools) {
  EXPECT_EQ(writeWith(rt_write_bool, true), "true");
  EXPECT_EQ(writeWith(rt_write_bool, false), "false");
}

}  // namespace
}  // namespace millrace::rt
