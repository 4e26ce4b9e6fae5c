#include "runtime/values/format_value.h"

#include <cmath>

#include "tests/values/text_fixture.h"

namespace millrace::rt {
namespace {

// The expected strings are what Python's format() gives.
class Format : public TextFixture {
 protected:
  std::string_view formatted(int value, std::string_view spec) {
    return rt_format_int(task, nullptr, value, text(spec)).view();
  }
  std::string_view formatted(double value, std::string_view spec) {
    return rt_format_float(task, nullptr, value, text(spec)).view();
  }
  std::string_view formatted(std::string_view value, std::string_view spec) {
    return rt_format_str(task, nullptr, text(value), text(spec)).view();
  }
};

TEST_F(Format, Ints) {
  EXPECT_EQ(formatted(42, ""), "42");
  EXPECT_EQ(formatted(42, "é^7"), "éé42ééé");
  EXPECT_EQ(formatted(-42, "06"), "-00042");
  EXPECT_EQ(formatted(42, "*=+6"), "+***42");
  EXPECT_EQ(formatted(1234567, ","), "1,234,567");
  EXPECT_EQ(formatted(1234, "08,"), "0,001,234");
  EXPECT_EQ(formatted(255, "#06X"), "0X00FF");
  EXPECT_EQ(formatted(255, "_b"), "1111_1111");
  EXPECT_EQ(formatted(233, ">3c"), "  é");
  EXPECT_EQ(formatted(7, ".2f"), "7.00");
}

TEST_F(Format, Floats) {
  EXPECT_EQ(formatted(2.0, ""), "2.0");
  EXPECT_EQ(formatted(2.5, ".0f"), "2");
  EXPECT_EQ(formatted(1234.5, "012,.2f"), "0,001,234.50");
  EXPECT_EQ(formatted(0.256, ".1%"), "25.6%");
  EXPECT_EQ(formatted(12345.678, ".2E"), "1.23E+04");
  EXPECT_EQ(formatted(100.0, "g"), "100");
  EXPECT_EQ(formatted(100.0, "#g"), "100.000");
  EXPECT_EQ(formatted(1e-05, "g"), "1e-05");
  EXPECT_EQ(formatted(10.0, ".3"), "10.0");
  EXPECT_EQ(formatted(100.0, ".3"), "1e+02");
  EXPECT_EQ(formatted(-0.001, "z.1f"), "0.0");
  EXPECT_EQ(formatted(1e+22, ",.0f"), "10,000,000,000,000,000,000,000");
  EXPECT_EQ(formatted(-HUGE_VAL, "06,F"), "-00INF");
}

TEST_F(Format, Strings) {
  EXPECT_EQ(formatted("héllo", "7"), "héllo  ");
  EXPECT_EQ(formatted("héllo", "*>5.2"), "***hé");
  EXPECT_EQ(formatted("a", "03"), "a00");
}

TEST_F(Format, RefusesBadSpecs) {
  for (const char* spec : {"q", "5.", "dd", ".2", "s", ",x", "+c", ",n", "99999999999999999999"}) {
    EXPECT_THAT([&] { formatted(1, spec); }, failsWith("bad format")) << spec;
  }
  EXPECT_THAT([&] { formatted(1.5, "d"); }, failsWith("`d` is not for a float"));
  EXPECT_THAT([&] { formatted("a", ".2f"); }, failsWith("`f` is not for a string"));
  EXPECT_THAT([&] { formatted("a", "=5"); }, failsWith("a string takes no"));
}

}  // namespace
}  // namespace millrace::rt
