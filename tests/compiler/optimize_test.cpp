#include "tests/compiler/support.h"

namespace millrace {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr const char* kEmit = "\nemit key.k, n, 0.0, \"\"";

TEST(Folds, AreDerived) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"var n = 5\nfor row in rows { if row.x > 0 { n -= row.n * 2 } }", "sum `n`"},
      {"var n = 0\nfor row in rows { if row.s == key.k { continue }\nn += 1 }", "count `n`"},
      {"var n = 0\nfor row in rows { n = max(n, row.n) }", "maximum `n`"},
      {"var n = 0\nvar x = inf\nfor row in rows { if row.x < x { x = row.x; n = row.n } }", "lowest value `x`"},
      {"var n = 0\nfor row in rows { n = row.n }", "last value `n`"},
      {"let n = rows.first().n + rows.len()", "first value, count"},
      {"let n = sum([len(w) for row in rows for w in row.s.split()]) + min(row.n for row in rows)", "minimum"},
  };
  for (const auto& [body, state] : cases) {
    EXPECT_THAT(planOf(reducing(body + kEmit)), AllOf(HasSubstr("combiner derived"), HasSubstr(state))) << body;
  }
}

TEST(Folds, SayWhatPreventsThem) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"let n = 0\nfor row in rows { emit row }", "line 3 emits inside"},
      {"var n = 1\nfor row in rows { n *= row.n }", "line 3 uses `n`"},
      {"var n = 0\nfor row in rows { n += 1; if row.n > 0 { break } }", "leaves the loop"},
      {"let n = sorted([row.n for row in rows])[0]", "collects"},
      {"let n = rows[1].n", "by its number"},
      {"let size = rows.len()\nlet n = sum([row.n // size for row in rows])", "needs `size`"},
      {"if key.k == \"\" { return }\nlet n = sum([1 // row.n for row in rows])", "only for some groups"},
      {"var n = 0\nfor i in range(2) { for row in rows { n += row.n } }", "inside another loop"},
  };
  for (const auto& [body, reason] : cases) {
    EXPECT_THAT(planOf(reducing(body + kEmit)), AllOf(HasSubstr("no combiner is derived"), HasSubstr(reason))) << body;
  }
}

TEST(Folds, DropASortOnlyWhereOrderIsNoMatter) {
  EXPECT_THAT(planOf(reducing(std::string("let n = rows.len()") + kEmit, ", sort=x")), HasSubstr("combiner derived"));
  EXPECT_THAT(planOf(reducing(std::string("let n = rows.last().n") + kEmit, ", sort=x")), HasSubstr("sorted by x"));
}

TEST(Combiners, AreProved) {
  for (const std::string body : {
           "var n = 0\nfor row in rows { n += row.n }",
           "let n = min([row.n for row in rows])",
           "var n = 0\nfor row in rows { if row.n > n { n = row.n } }",
           "let n = rows.last().n",
       }) {
    EXPECT_THAT(errorsIn(reducing(body + kEmit, ", combiner=r")), IsEmpty()) << body;
  }
}

TEST(Combiners, ThatChangeTheAnswerAreRefused) {
  for (const std::string body : {
           "let n = rows.len()",
           "var n = 1\nfor row in rows { n += row.n }",
           "var n = 0\nfor row in rows { n -= row.n }",
           "var n = 0\nfor row in rows { n += row.n; n += row.n }",
           "let n = sum([row.n * row.n for row in rows])",
           "let n = sum([row.n for row in rows if row.n < 9])",
           "let n = sum([row.n for row in rows]) + 1",
           "let n = sum([row.n for row in rows])\nif n < 5 { return }",
           "var sum = 0\nlet n = sum\nfor row in rows { sum += row.n }",
       }) {
    EXPECT_THAT(errorsIn(reducing(body + kEmit, ", combiner=r")), HasSubstr("might change the answer")) << body;
  }
}

TEST(Columns, AreReadOnlyIfUsed) {
  const std::string plan = planOf(R"(
      fn heavy(row) { return row.b > 0 }
      read("t.csv", columns=(a: int, b: int, c: int, d: int))
          |> filter(heavy(row)) |> derive(e=c * 2, f=a + 1) |> select(f) |> write())");
  EXPECT_THAT(plan, AllOf(HasSubstr("parses a, b\n"), HasSubstr("skips c, d,"), Not(HasSubstr("stage 2"))));
}

TEST(Tables, AreKeptOnlyIfTheyPrintAndAreUsedTwice) {
  const std::string twice = "let t = table([(n=1)]) |> map(m)\nt |> write()\nt |> write()";
  EXPECT_THAT(planOf("mapper m(row) { print(1); emit row }\n" + twice), HasSubstr("keep"));
  EXPECT_THAT(planOf("mapper m(row) { emit row }\n" + twice), AllOf(HasSubstr("map"), Not(HasSubstr("keep"))));
}

}  // namespace
}  // namespace millrace
