#include <format>

#include "compiler/check/conversions.h"
#include "tests/compiler/support.h"

namespace millrace {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(Types, AreInterned) {
  EXPECT_EQ(types::list(types::integer()), types::list(types::integer()));
  EXPECT_EQ(types::optional(types::optional(types::real())), types::optional(types::real()));
  EXPECT_EQ(types::list(types::error()), types::error());
}

TEST(Conversions, WidenButNeverNarrow) {
  EXPECT_TRUE(check::converts(types::integer(), types::optional(types::real())));
  EXPECT_TRUE(check::converts(types::optional(types::integer()), types::integer()));
  EXPECT_FALSE(check::converts(types::real(), types::integer()));
  EXPECT_FALSE(check::converts(types::null(), types::integer()));
  EXPECT_FALSE(check::converts(types::boolean(), types::integer()));
}

TEST(Conversions, FindACommonType) {
  const Type left = types::tuple({types::integer(), types::null()});
  const Type right = types::tuple({types::real(), types::string()});
  EXPECT_EQ(types::spell(check::commonType(left, right)), "(float, string?)");
  EXPECT_EQ(check::commonType(types::string(), types::integer()), nullptr);
}

TEST(Checker, InfersTypes) {
  // The complaint about the declaration spells the type that was inferred.
  const std::vector<std::pair<std::string, std::string>> cases{
      {"1 + 2.0", "float"},
      {"7 / 7", "float"},
      {"[1, null]", "list[int?]"},
      {"try_int(\"1\") + 1", "int?"},
      {"try_int(\"1\") ?? 0", "int"},
      {"{w: len(w) for w in \"a b\".split()}", "dict[string, int]"},
      {"(*(a=1, b=2), b=\"x\")", "(a: int, b: string)"},
      {"apply(x => [x], 1.5)", "list[float]"},
      {"max([(n=1)], key=r => r.n)", "(n: int)"},
  };
  for (const auto& [expression, type] : cases) {
    EXPECT_THAT(errorsIn("fn apply(f, x) { return f(x) }\nlet v: set[bool] = " + expression),
                HasSubstr("but this is `" + type + "`"));
  }
}

TEST(Checker, NamesEachMistake) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"let total = 1\nprint(totl)", "did you mean `total`"},
      {"print(\"a\".lowr())", "did you mean `lower`"},
      {"let a: strng = \"\"", "did you mean `string`"},
      {"print(str(1))", "use `string`"},
      {"let a = 1\nlet a = 2", "already declared"},
      {"let a = 1\na = 2", "not a `var`"},
      {"a = 2", "var a = "},
      {"var xs = []", "list[int] = []"},
      {"var n = 0\nn += 0.5", "`0.0`"},
      {"if 1 { }", "must be `bool`"},
      {"print(1 + \"a\")", "cannot apply `+` to `int` and `string`"},
      {"print({1: 1} < {2: 2})", "have no order"},
      {"print((1, 2)[2])", "below 2"},
      {"let f = x => x", "not stored"},
      {"for i in 3 { }", "range("},
      {"break", "belongs in a loop"},
      {"fn f() { emit 1 }", "belongs in a mapper"},
      {"fn f(n: int) -> int { if n > 0 { return 1 } }", "without returning"},
      {"fn f(n) { return f(n) }\nf(1)", "is recursive"},
      {"fn f(n: int) { }\nf(1, 2)", "too many arguments"},
      {"fn f(size: int) { }\nf(sise=2)", "did you mean `size`"},
      {"var n = 0\nfn f() { n += 1 }\nf()", "cannot change `n`"},
      {"var d = {1: [1]}\nvar xs = d[1]\nxs.append(2)", "never read again"},
      {"type A = (a: A)", "made of itself"},
      {"param threads: int", "already has the option"},
      {"read(\"t.csv\") |> write()", "columns="},
      {"let n = 1\ntable([(n=1)]) |> filter(n > 0) |> write()", "both a column and a variable"},
      {"table([(size=1)]) |> select(sise) |> write()", "did you mean `size`"},
      {"table([(n=1)]) |> filtre(n > 0)", "did you mean `filter`"},
      {"mapper m(row) { emit 1, 2 }\ntable([(n=1)]) |> map(m) |> write()", "emits 2 values"},
      {"mapper m(row) { emit (n=1, m=2) }\ntable([(n=1)]) |> map(m) |> write()", "no column `m`"},
      {"mapper unused(row) { emit missing }", "unknown name `missing`"},
  };
  for (const auto& [script, message] : cases) EXPECT_THAT(errorsIn(script), HasSubstr(message)) << script;
}

TEST(Checker, ReportsSeveralMistakesOnceEach) {
  const Compilation compilation("job.mr", "let a = nope\nprint(a + 1, a.b, len(a))\nlet b: int = \"x\"\nprint(b + 1)",
                                ".");
  EXPECT_EQ(compilation.diagnostics().size(), 2);
}

TEST(Checker, PointsFromAGenericFunctionToItsUse) {
  EXPECT_THAT(errorsIn("fn double(x) { return x + x }\nprint(double(1))\nprint(double(true))"),
              AllOf(HasSubstr("job.mr:1:"), HasSubstr("`double` is used here"), HasSubstr("double(true)")));
}

TEST(Checker, RefusesATypeThatKeepsDoubling) {
  std::string script = "let a0 = 1\n";
  for (int i = 0; i < 80; ++i) script += std::format("let a{} = (a{}, a{})\n", i + 1, i, i);
  EXPECT_THAT(errorsIn(script), HasSubstr("too large"));
}

TEST(Checker, RefusesEndlessInlining) {
  EXPECT_THAT(errorsIn("fn self(f) { return f(f) }\nprint(self(f => f(f)))"), HasSubstr("too deeply nested"));
}

}  // namespace
}  // namespace millrace
