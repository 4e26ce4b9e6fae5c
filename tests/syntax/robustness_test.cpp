#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <random>

#include "tests/syntax/parsed.h"

namespace millrace {
namespace {

std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  for (std::size_t i = 0; i < times; ++i) result += text;
  return result;
}

TEST(Robustness, DepthIsLimited) {
  // What comes many times before the middle, the middle, and what comes as often after it.
  const auto shapes = std::to_array<std::array<std::string_view, 3>>({
      {"(", "a", ")"},
      {"[", "a", "]"},
      {"f(", "a", ")"},
      {"if a {", "a", "}"},
      {"if a {} else ", "if a {}", ""},
      {"-", "a", ""},
      {"not ", "a", ""},
      {"a ** ", "a", ""},
      {"a => ", "a", ""},
      {"a if a else ", "a", ""},
      {"", "a", " + a"},
      {"", "a", " < a"},
      {"", "a", " is null"},
      {"", "a", ".f()"},
      {"", "a", "[0]"},
  });
  for (const auto& shape : shapes) {
    const auto text = [&](std::size_t n) { return repeated(shape[0], n).append(shape[1]) + repeated(shape[2], n); };
    SCOPED_TRACE(text(2));
    EXPECT_TRUE(Parsed(text(200)).diagnostics.empty());
    EXPECT_THAT(Parsed(text(1001)).tree(), testing::HasSubstr("nested too deeply"));
    EXPECT_THAT(Parsed(text(5000)).tree(), testing::HasSubstr("nested too deeply"));
  }
}

TEST(Robustness, LengthIsNotLimited) {
  EXPECT_EQ(Parsed(repeated("a = b\n", 5000)).script.statements.size(), 5000);
  EXPECT_TRUE(Parsed('[' + repeated("1, ", 5000) + ']').diagnostics.empty());
}

TEST(Robustness, GivesUpOnWhatIsNoScript) { EXPECT_EQ(Parsed(repeated("a b\n", 5000)).diagnostics.size(), 100); }

TEST(Robustness, MutatedScriptsGiveATreeOrErrorsInPlace) {
  const std::string original = R"(import "a.mr"
param n: int? = -0x1F  # Help
type R = (a: list[string], *S)
@output(word: string, 数: int) mapper words(row) {
    for i, (w, `x y`) in row.line.split()[1:-1:2] { emit w ?? 'a\n', 2.5e3 ** i }
    if a is not null and b not in {1, 2} { d[k] += 1 } else if c { return } else { break }
}
extern fn g[T](var xs: T, k = r"\d") -> T
test "t" { assert f"{a['b']:>3} {{ {f'{x}'}" == """é"x""", {k: v for k, v in d if k} }
read(p)
    |> map(x => (a=x, b=1 if x else sum(y for y in x)))
)";
  ASSERT_TRUE(Parsed(original).diagnostics.empty());

  std::mt19937 random(20120823);  // NOLINT(bugprone-random-generator-seed): a failure must be repeatable.
  const auto below = [&](std::size_t limit) { return random() % limit; };
  int accepted = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string text = original;
    for (std::size_t edits = 1 + below(4); edits > 0; --edits) {
      const std::string piece = below(10) == 0 ? std::string(1, static_cast<char>(below(256)))
                                               : original.substr(below(original.size()), below(6));
      text.replace(below(text.size()), below(6), piece);
    }
    if (below(4) == 0) text.resize(below(text.size()));

    Parsed parsed(text);
    // Printing walks the whole tree, or renders every error.
    ASSERT_THAT(parsed.tree(), testing::Not(testing::HasSubstr("expected something else"))) << text;
    accepted += parsed.diagnostics.empty() ? 1 : 0;
    for (const Diagnostic& error : parsed.diagnostics.all()) {
      ASSERT_TRUE(error.span.begin <= error.span.end && error.span.end <= text.size()) << text;
    }
  }
  EXPECT_GT(accepted, 20);
  EXPECT_LT(accepted, 1000);
}

}  // namespace
}  // namespace millrace
