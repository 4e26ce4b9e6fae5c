#include "compiler/diagnostics/diagnostics.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace millrace {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

Span spanOf(const SourceFile& file, std::string_view text) {
  const auto begin = static_cast<std::uint32_t>(file.text().find(text));
  return {.file = &file, .begin = begin, .end = static_cast<std::uint32_t>(begin + text.size())};
}

std::string excerptOf(std::string source, std::string_view text) {
  const SourceFile file("job.mr", std::move(source));
  return renderExcerpt(spanOf(file, text));
}

TEST(SourceFile, CountsLinesAndCodePoints) {
  const SourceFile file("job.mr", std::string(kByteOrderMark) + "ab\r\n姓名 x\n");
  EXPECT_EQ(file.line(1), "ab");
  EXPECT_EQ(file.line(2), "姓名 x");
  EXPECT_EQ(file.line(3), "");
  EXPECT_EQ(file.positionOf(0).column, 1);
  EXPECT_EQ(file.positionOf(spanOf(file, "b").begin).column, 2);
  EXPECT_EQ(file.positionOf(spanOf(file, "x").begin).line, 2);
  EXPECT_EQ(file.positionOf(spanOf(file, "x").begin).column, 4);
  EXPECT_EQ(file.positionOf(1000).line, 3);
}

TEST(Render, ShowsLabelsAndHints) {
  const SourceFile job("job.mr", "let a = 1\n\n\n\n\n\n\n\n\nprint(f(b), c)\n");
  const SourceFile library("lib.mr", "fn f(n: int) {}\n");
  Diagnostics diagnostics;
  diagnostics.error(spanOf(job, "b"), "wrong")
      .label(spanOf(library, "n: int"), "wanted here")
      .label(spanOf(job, "b"), "this one")
      .label(spanOf(job, "c"), "beside it")
      .label(spanOf(job, "a"), "declared here")
      .label({}, "from the command line")
      .hint("mend it");
  EXPECT_EQ(diagnostics.render(false), R"(error: wrong
  --> job.mr:10:9
   |
 1 | let a = 1
   |     - declared here
...
10 | print(f(b), c)
   |         ^ this one
   |             - beside it
  ::: lib.mr:1:6
   |
 1 | fn f(n: int) {}
   |      ------ wanted here
note: from the command line
help: mend it
)");
  EXPECT_THAT(diagnostics.render(true), HasSubstr("\x1b[1;31merror\x1b[0m"));
}

TEST(Render, AlignsCaretsUnderTabsAndWideCharacters) {
  EXPECT_EQ(excerptOf("\t姓名 + 年龄\n", "年龄"), " --> job.mr:1:7\n  |\n1 |     姓名 + 年龄\n  |            ^^^^\n");
}

TEST(Render, MarksOnlyTheFirstLineOfASpanAndAtLeastOneCell) {
  EXPECT_THAT(excerptOf("x = f(\n  1)\n", "f(\n  1)"), EndsWith("1 | x = f(\n  |     ^^\n"));
  EXPECT_THAT(excerptOf("x =\n", "\n"), EndsWith("1 | x =\n  |    ^\n"));
  EXPECT_EQ(renderExcerpt({}), "");
}

TEST(Render, EscapesWhatCouldDriveATerminal) {
  EXPECT_THAT(excerptOf("\x1b[2J\xFF y", "y"), EndsWith("1 | \\x1b[2J\\xff y\n  |             ^\n"));
  Diagnostics diagnostics;
  diagnostics.error({}, "a\x1b").hint("b\x07");
  EXPECT_EQ(diagnostics.render(false), "error: a\\x1b\nhelp: b\\x07\n");
}

TEST(Render, ShowsAWindowOfALongLine) {
  std::string filler;
  for (int i = 0; i < 5000; ++i) filler += "é";
  const std::string excerpt = excerptOf(filler + " here " + filler, "here");
  EXPECT_LT(excerpt.size(), 300);
  EXPECT_THAT(excerpt, HasSubstr("job.mr:1:5002\n  |\n1 | ...é"));
  EXPECT_THAT(excerpt, EndsWith("é...\n  | " + std::string(3 + 30 + 1, ' ') + "^^^^\n"));
}

TEST(Render, SortsMergesAndCounts) {
  const SourceFile file("job.mr", std::string(30, 'x'));
  Diagnostics diagnostics;
  for (std::uint32_t at = 25; at-- > 0;) {
    const Span span{.file = &file, .begin = at, .end = at + 1};
    diagnostics.error(span, "at " + std::to_string(at));
    diagnostics.error(span, "at " + std::to_string(at));
  }
  const std::string text = diagnostics.render(false);
  EXPECT_TRUE(text.starts_with("error: at 0\n"));
  EXPECT_THAT(text, HasSubstr("at 19\n"));
  EXPECT_THAT(text, Not(HasSubstr("at 20\n")));
  EXPECT_THAT(text, EndsWith("\n\nerror: 5 more errors are not shown\n"));
}

TEST(ClosestName, FindsSlipsAndNothingElse) {
  const std::vector<std::string> known{"line", "lines", "counts", "Count", "x", "姓名", "station"};
  EXPECT_EQ(closestName("lien", known), "line");
  EXPECT_EQ(closestName("count", known), "Count");
  EXPECT_EQ(closestName("X", known), "x");
  EXPECT_EQ(closestName("sattoin", known), "station");
  EXPECT_EQ(closestName("性名", known), "姓名");
  EXPECT_EQ(closestName("y", known), std::nullopt);
  EXPECT_EQ(closestName("word", known), std::nullopt);
  EXPECT_EQ(closestName("", known), std::nullopt);

  Diagnostics diagnostics;
  EXPECT_THAT(diagnostics.error({}, "no").suggest("lien", known).suggest("word", known).hints,
              testing::ElementsAre("did you mean `line`?"));
}

}  // namespace
}  // namespace millrace
