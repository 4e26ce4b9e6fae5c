#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "tests/syntax/parsed.h"

namespace millrace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// A script with one mistake, the text under the carets, and words of the message or its help.
struct Mistake {
  std::string_view script;
  std::string_view marked;
  std::string_view words;

  Mistake(std::string_view text, std::string_view place, std::string_view said)
      : script(text), marked(place), words(said) {}
};

void expectOneErrorEach(std::initializer_list<Mistake> mistakes) {
  for (const Mistake& mistake : mistakes) {
    Parsed parsed{std::string(mistake.script)};
    SCOPED_TRACE(std::string(mistake.script) + '\n' + parsed.tree());
    EXPECT_EQ(parsed.diagnostics.size(), 1);
    if (parsed.diagnostics.empty()) continue;
    EXPECT_EQ(parsed.diagnostics.all().front().span.text(), mistake.marked);
    EXPECT_THAT(parsed.tree(), HasSubstr(std::string(mistake.words)));
  }
}

TEST(SyntaxErrors, SayWhatWasExpectedAndFound) {
  expectOneErrorEach({
      {"let b = a + * 2", "*", "expected an expression, found `*`"},
      {"let a = 1 +\nlet b = 2", "", "expected an expression, found the end of the line"},
      {"let a: = 1", "=", "expected a type, found `=`"},
      {"let 1 = 1", "1", "expected a name, found `1`"},
      {"a b", "b", "expected the end of the statement, found `b`"},
      {"f(a\n b)", "b", "is a comma missing after this?"},
      {"f(,)", ",", "expected an expression or `)`"},
      {"[1 'a']", "'a'", "expected `,` or `]`, found a string"},
      {"fn f(1) {}", "1", "expected a name or `)`"},
      {"{1 2}", "2", "expected `,` or `}`"},
      {"for x of xs {}", "of", "expected `in`"},
      {"if a { emit }", "}", "expected an expression, found `}`"},
      {"@output(a: int)\nlet a = 1", "let", "after the annotation"},
      {"a = $", "$", "found `$`"},
      {"f'{}'", "}", "expected an expression"},
      {"f'{x!r}'", "!", "expected `}`"},
  });
}

TEST(SyntaxErrors, PointAtWhatIsLeftOpen) {
  expectOneErrorEach({
      {"print(1,\n 2\nprint(3)", "(", "job.mr:1:6"},
      {"f([1, 2)", "[", "never closed"},
      {"f(1]", "]", "to close this"},
      {"f(1))", ")", "has no `(` to close"},
      {"fn f() {\n  if a {\n    b\n}\nfn g() {}", "{", "2 |   if a {\n  |        - by the indentation"},
      {"if a { print(\"b) }\nc", "\"", "this string is never closed"},
      {"if a == 'b {\n c\n}", "'", "never closed"},
      {"a = r'''b\nc", "r'''", "end it with '''"},
      {"print(`a b)", "`a b)", "backtick is never closed"},
      {"``", "``", "cannot be empty"},
      {R"(print(f"{d["a"]}"))", "{", "other kind of quotes"},
      {"f'a}'", "}", "write `}}`"},
      {"f'{x:{w}}'", "{", "a format cannot hold"},
  });
}

TEST(SyntaxErrors, KnowTheHabitsOfOtherLanguages) {
  expectOneErrorEach({
      {"def f(x):\n  return x", "def", "with `fn`"},
      {"if a {} elif b {}", "elif", "`else if`"},
      {"if a {}\nelif (b) {}", "elif", "`else if`"},
      {"if x:\n  y", ":", "no colon"},
      {"if x return", "return", "needs braces"},
      {"fn f()\n{\n let a = 1\n}", "", "move the `{` up"},
      {"a = None", "None", "write `null`"},
      {"a = True", "True", "write `true`"},
      {"a is None", "None", "`is null`"},
      {"if a && b {}", "&&", "write `and`"},
      {"f(a || b)", "||", "write `or`"},
      {"if !a {}", "!", "write `not`"},
      {"// it's (a comment\na", "//", "starts with `#`"},
      {"a = 1 // a comment", "comment", "starts with `#`"},
      {"f(key=lambda x: x)", "lambda", "x => x + 1"},
      {"x++\ny", "++", "x += 1"},
      {"x--\ny", "", "x -= 1"},
      {"if a = 1 {}", "=", "`==`"},
      {"while (a = 1) {}", "(a = 1)", "`==`"},
      {"yield a, b", "yield", "`emit`"},
      {"print 'a'", "'a'", "is a function"},
      {"import os", "os", "needs no import"},
      {"for (i = 0; i < n; i++) {}", "i", "range(n)"},
      {"a = c ? 1 : 2", "1", "a if c else b"},
      {"a = 1 if c", "", "a if condition else b"},
      {"let mut a = 1", "a", "`var`"},
      {"var a: int", "", "first value"},
      {"a: int = 1", ":", "starts with `let`"},
      {"let a: list<int> = []", "=", "square brackets"},
      {"let a: int?? = 1", "=", "one `?`"},
      {"fn f(int a) {}", "a", "`name: type`"},
      {"t\n .f()", ".", "start this one with `|>`"},
      {"a\n and b", "and", "end it with the operator"},
      {"t |> count", "", "followed by a call"},
      {"t.0", ".0", "t[0]"},
      {"a = 1.\nf()", "", "1.0"},
      {"f(x -> x)", "->", "`=>`"},
      {"f(1)(2)", "(", "name can be called"},
      {"let in = 1", "in", "backticks"},
      {"emit a=1", "=", "emit a record"},
      {"maper m(row) {}", "m", "did you mean `mapper`?"},
      {"extern fn f() {}", "{", "has no body"},
      {"a; else {}", "else", "after the `}` of an `if`"},
  });
}

TEST(SyntaxErrors, RefuseBadSpellings) {
  expectOneErrorEach({
      {"9223372036854775808", "9223372036854775808", "too large"},
      {"-9223372036854775808 ** 2", "9223372036854775808", "too large"},
      {"0x1_0000_0000_0000_0000", "0x1_0000_0000_0000_0000", "too large"},
      {"1e999", "1e999", "range of a `float`"},
      {"007", "007", "leading zeros"},
      {"1__0", "1__0", "not a valid number"},
      {R"("\d+")", R"(\d)", R"(r"...")"},
      {R"("\1")", R"(\1)", "unknown escape"},
      {R"(f"\{a}")", "\\", "unknown escape"},
      {R"("C:\Users")", R"(\U)", "needs 8 hexadecimal digits"},
      {R"("\uD83D")", R"(\uD83D)", "surrogate"},
      {R"("\U00110000")", R"(\U00110000)", "past the end"},
      {"f(a）", "）", "the ASCII `)`"},
      {"a = “b”", "“", "the ASCII `\"`"},
      {"a\u00A0= 1", "\u00A0", "ordinary space"},
      {"a\u200B", "\u200B", "invisible character U+200B"},
      {"a😀", "😀", "backticks"},
      {"a\n# \xE9t\xE9", "\xE9", "not valid UTF-8"},
      {"# a\rb", "\r", "line endings"},
  });
}

TEST(SyntaxErrors, RefuseWhatTheGrammarLetsThrough) {
  expectOneErrorEach({
      {"fn f() { fn g() {} }", "fn", "cannot be inside a body"},
      {"if a { param b = 1 }", "param", "cannot be inside a body"},
      {"mapper m(row) -> int {}", "int", "@output"},
      {"mapper m[T](row) {}", "[T]", "only a `fn`"},
      {"a, f() = 1, 2", "f()", "cannot be assigned to"},
      {"a, b += 1", "a, b", "cannot be assigned to"},
      {"f((a, b.c) => 1)", "b.c", "plain name"},
      {"{a: 1, b}", "b", "has no value"},
      {"[a: 1]", "a: 1", "only a dict"},
      {"f(a, b for a in xs)", "b for a in xs", "unclear"},
  });
}

TEST(SyntaxErrors, ComeOncePerBrokenStatement) {
  Parsed parsed(R"(let a = (1 +
fn f(x) {
    let b = * 2 * *
    if b { ] }
    return "\q"
}
fn g(x y) {
    x
}
, 1
let fine = 1
)");
  std::multiset<std::uint32_t> lines;
  for (const Diagnostic& error : parsed.diagnostics.all()) lines.insert(parsed.file.positionOf(error.span.begin).line);
  EXPECT_THAT(lines, ElementsAre(1, 3, 4, 5, 7, 10)) << parsed.tree();
}

}  // namespace
}  // namespace millrace
