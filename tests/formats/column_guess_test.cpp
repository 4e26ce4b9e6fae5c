#include "runtime/columns/column_guess.h"

#include <gtest/gtest.h>

#include <array>
#include <charconv>
#include <cmath>
#include <random>

#include "runtime/columns/column_names.h"
#include "runtime/memory/block.h"

namespace millrace::rt {
namespace {

/// Digits follow each value, as they may in a buffer, and must not be taken for part of it.
std::string typeOf(std::initializer_list<std::string> values) {
  FieldTypes types;
  for (const std::string& value : values) {
    const std::string padded = value + std::string(kPadding, '7');
    types = types.with(borrowed({padded.data(), value.size()}));
  }
  return spell({.kind = types.kind()});
}

std::string withPlaces(double value, int places) {
  std::array<char, 128> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed, places).ptr};
}

TEST(ColumnGuess, TakesTheNarrowestTypeThatChangesNothing) {
  const auto expect = [](std::string_view type, std::initializer_list<const char*> values) {
    for (const char* value : values) EXPECT_EQ(typeOf({value}), type) << value;
  };
  expect("bool", {"true", "FALSE"});
  expect("int", {"0", "-5", " 12 ", "9223372036854775807", "-9223372036854775808"});
  expect("float", {"0.5", "-0.0", ".5", "5.", "1e+20", "5e-324", "1.50000000000000000000", "0.10000000000000001", "nan",
                   "-inf", "1.7976931348623157e+308", "5.684341886080802e-14"});
  expect("date", {"2012-08-23", "2012-02-29", "2012/08/23", "23.08.2012", "8/23/2012", "23 Aug 2012"});
  expect("timestamp", {"2012-08-23T01:02:03Z", "2012-08-23 01:02:03.25", "2012-08-23T01:02:03+08:00"});
  expect("string", {"007",
                    "-01",
                    "00.5",
                    " 01",
                    "+86",
                    "+1.5",
                    "NA",
                    "Nan",
                    "1_000",
                    "1,5",
                    "-",
                    ".",
                    " ",
                    "0x1F",
                    "1e400",
                    "1e-400",
                    "4e-324",
                    "9223372036854775808",
                    "100000000000000000000",
                    "0.12345678901234567",
                    "3.14159265358979323846",
                    "03/04/2012",
                    "2012-02-30",
                    "2012-08-23T01:02:03.123456789"});
}

TEST(ColumnGuess, WidensOnlyWhereEveryValueStaysTheSame) {
  EXPECT_EQ(typeOf({}), "string");
  EXPECT_EQ(typeOf({"9007199254740992", "0.5"}), "float");
  EXPECT_EQ(typeOf({"9007199254740993", "0.5"}), "string");
  EXPECT_EQ(typeOf({"0.5", "9007199254740994"}), "string");
  EXPECT_EQ(typeOf({"2012-08-23", "2012-08-23T01:02:03"}), "timestamp");
  EXPECT_EQ(typeOf({"2012-08-23", "20120823"}), "string");
  EXPECT_EQ(typeOf({"true", "1"}), "string");
}

TEST(ColumnGuess, ALongFractionIsAFloatJustIfItsDigitsComeBack) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): tests must repeat.
  std::array<int, 2> counts{};
  for (int round = 0; round < 200'000; ++round) {
    std::string text =
        std::to_string((random() % 90'000'000'000'000'000) + 10'000'000'000'000'000).substr(0, 16 + (random() % 2));
    text.back() = static_cast<char>('1' + (random() % 9));
    const int places = 1 + static_cast<int>(random() % 30);
    text.insert(0, std::max<std::ptrdiff_t>(places + 1 - std::ssize(text), 0), '0').insert(text.size() - places, ".");
    const double value = std::stod(text);
    // Programs round a tie either way.
    if (withPlaces(value, places + 20).ends_with("5" + std::string(19, '0'))) continue;
    std::array<char, 64> buffer{};
    const std::string shortest(buffer.data(),
                               std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::fixed).ptr);
    const bool comesBack = withPlaces(value, places) == text || shortest == text;
    ++counts[comesBack ? 1 : 0];
    ASSERT_EQ(typeOf({text}), comesBack ? "float" : "string") << text;
  }
  EXPECT_GT(std::min(counts[0], counts[1]), 10'000);
}

TEST(ColumnGuess, NamesAreMadeDistinct) {
  const std::vector<std::string> header{"", " a ", "a", "a_2", "a", "column_1"};
  EXPECT_EQ(usableNames(header), (std::vector<std::string>{"column_1_2", "a", "a_3", "a_2", "a_4", "column_1"}));
}

}  // namespace
}  // namespace millrace::rt
