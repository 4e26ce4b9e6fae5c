#include <gtest/gtest.h>

#include "tests/syntax/parsed.h"

namespace millrace {
namespace {

void expectTrees(std::initializer_list<std::pair<std::string_view, std::string_view>> examples) {
  for (const auto& [text, tree] : examples) EXPECT_EQ(Parsed(std::string(text)).tree(), tree) << text;
}

TEST(Parse, OperatorsBindAsInPython) {
  expectTrees({
      {"a - b - c * d // e % f / g", "(- (- a b) (/ (% (// (* c d) e) f) g))"},
      {"-2 ** -a ** b", "(- (** 2 (- (** a b))))"},
      {"a | b ^ c & d << e + f >> ~g", "(| a (^ b (& c (>> (<< d (+ e f)) (~ g)))))"},
      {"not a in b or c and not not d", "(or (not (in a b)) (and c (not (not d))))"},
      {"a < b <= c == d != e > f >= g not in h", "(<,<=,==,!=,>,>=,not-in a b c d e f g h)"},
      {"a + 1 ?? b | 2 < c", "(< (?? (+ a 1) (| b 2)) c)"},
      {"a ?? b is not null == c + 1 is null", "(== (is-not-null (?? a b)) (is-null (+ c 1)))"},
      {"a if b else c if d else {}", "(choose b a (choose d c (dict)))"},
      {"(a + b) * +c--d", "(- (* (+ a b) (+ c)) (- d))"},
      {"-t |> count() > 0", "(> (- (|>count t)) 0)"},
  });
}

TEST(Parse, CallsFieldsAndSubscripts) {
  expectTrees({
      {"a.b.f(1) |> g(x=2).c", "(field (|>g (.f (field a b) 1) x=2) c)"},
      {"row.in.null(if=1, null: int, *r,)", "(.null (field row in) if=1 null:int *r)"},
      {"1.max(2)", "(.max 1 2)"},
      {"a[1][:][2:][:3][::4][1:2:3]",
       "(slice (slice (slice (slice (slice (index a 1) _ _ _) 2 _ _) _ 3 _) _ _ 4) 1 2 3)"},
      {"f(x => x + 1, key=(a, b) => a if b else 0, () => 1)", "(f (=> x (+ x 1)) key=(=> a b (choose b a 0)) (=> 1))"},
  });
}

TEST(Parse, Containers) {
  expectTrees({
      {"(), (a,), (a, b), (a=1), (*r)", "(tuple (tuple) (tuple a) (tuple a b) (tuple a=1) (tuple *r))"},
      {"[[], [1,], {}, {1, 2}, {a: 1, b: 2,}]", "(list (list) (list 1) (dict) (set 1 2) (dict a:1 b:2))"},
      {"[x if p else 0 for x in xs if a if b for y, z in x]",
       "(list-of (choose p x 0) _ (for x xs a b) (for [y z] x))"},
      {"f({k: v for k, v in d}, {k for k in d})", "(f (dict-of k v (for [k v] d)) (set-of k _ (for k d)))"},
      {"sorted(x for x in xs, reverse=true)", "(sorted (list-of x _ (for x xs)) reverse=true)"},
  });
}

TEST(Parse, Types) {
  expectTrees({
      {"let x: int? = null", "(let x (? int) null)"},
      {"let x: int?= 1", "(let x (? int) 1)"},
      {"var d: dict[string, list[int?]?] = {}", "(var d (index dict string (? (index list (? int)))) (dict))"},
      {"let r: (*Route, n: decimal(2)?) = x", "(let r (tuple *Route n:(? (decimal 2))) x)"},
  });
}

TEST(Parse, Numbers) {
  expectTrees({
      {"[0, 1_000, 0xFf, 0o17, 0b1_01, 9223372036854775807]", "(list 0 1000 255 15 5 9223372036854775807)"},
      {"[-9223372036854775808, -1]", "(list -9223372036854775808 (- 1))"},
      {"[2.5e3, .5, 1_0E-1, 5e-324, inf, nan]", "(list 2500.000000 0.500000 1.000000 0.000000 inf nan)"},
  });
}

TEST(Parse, Strings) {
  expectTrees({
      {R"("a\n\t\\\"\'" + '#')", "(+ <a\n\t\\\"'> <#>)"},
      {R"("\x41\xe9\u59D3\U0001F600\001")", "<Aé姓😀\001>"},
      {R"(r"\d+\"{" + "")", R"((+ <\d+\"{> <>))"},
      {"'''a\r\n'b''c\\\r\nd'''", "<a\n'b''cd>"},
      {R"(f"a{x}{{{y + 1:>8.2f}}}\n")", "(format <a>{x:} <{>{(+ y 1):>8.2f} <}\n>)"},
      {R"(f"{d['}'][1:]}{ {1: 2} }{f(a=1):%H:%M}")",
       "(format <>{(slice (index d <}>) 1 _ _):} <>{(dict 1:2):} <>{(f a=1):%H:%M})"},
      {R"(rf'\d{f"{n:#x}"}\{m}' + f"")", R"((+ (format <\d>{(format <>{n:#x}):} <\>{m:}) (format)))"},
      {"f\"\"\"\"{\"a\" +\n b}\n\"\"\"", "(format <\">{(+ <a> b):} <\n>)"},
  });
  EXPECT_EQ(Parsed(R"("\0")").tree(), std::string("<\0>", 3));
}

TEST(Parse, Names) {
  expectTrees({
      {"姓名 + été2 + `Order Date` + `if` + _", "(+ (+ (+ (+ 姓名 été2) Order Date) if) _)"},
      {"let type = test; param = import(mapper); extern", "(let type _ test); (= param (import mapper)); extern"},
      {"let None = `True`; None", "(let None _ True); None"},
  });
}

TEST(Parse, Statements) {
  expectTrees({
      {"let (a, (b, c,)) = t; var a, b = 1, 2; let (a) = 1",
       "(let [a [b c]] _ t); (var [a b] _ (tuple 1 2)); (let a _ 1)"},
      {"a, b = b, a; r.f[0] //= 2; a **= 2; a >>= 1; a ^= 1",
       "(= (tuple a b) (tuple b a)); (//= (index (field r f) 0) 2); (**= a 2); (>>= a 1); (^= a 1)"},
      {"if a { b } else if c {} else { d; e; }", "(if a {b} {(if c {} {d; e})})"},
      {"for k, v in {1: 2}.items() { continue }", "(for [k v] (.items (dict 1:2)) {continue})"},
      {"while x is not null { break }", "(while (is-not-null x) {break})"},
      {"return; return {}; return a, b", "(return _); (return (dict)); (return (tuple a b))"},
      {"emit *key, n * 2; assert a, 'why'; assert b", "(emit *key (* n 2)); (assert a <why>); (assert b _)"},
  });
}

TEST(Parse, LineBreaks) {
  expectTrees({
      {"", ""},
      {"\xEF\xBB\xBF#!/usr/bin/env -S mrc run\r\n\r\na\r\nb # last", "a; b"},
      {"let a =\n 1 +  # why\n\n 2\n-b\n(c)\n[d]", "(let a _ (+ 1 2)); (- b); c; (list d)"},
      {"t\n # why\n |> f(\n a,\n b\n) |>\n g()", "(|>g (|>f t a b))"},
      {"if a {\n}\nelse\nif b {\n}\nelse\n{\n}", "(if a {} {(if b {} {})})"},
      {"emit a,\n b if c\n else\n d", "(emit a (choose c b d))"},
      {"return\na", "(return _); a"},
  });
}

TEST(Parse, ParamsKeepTheirComments) {
  expectTrees({
      {"param a: int? # How many \r\nparam b = '#'\n# Not help\nparam c = 1; param d = 2  #Last",
       "(param a (? int) _ <How many>); (param b _ <#> <>); (param c _ 1 <>); (param d _ 2 <Last>)"},
  });
}

TEST(Parse, Declarations) {
  const Parsed parsed(R"(import "a.mr"
type Route = (code: string,)
@pure @library("libm.so.6") extern fn cbrt(x: float) -> float
fn push[T, K](var xs: list[T], n = 1) -> T? { return n }
@output(*Route, count: int)

@associative combiner c(key, rows) {}
mapper m(row) { emit row }; reducer r(key, rows) {}
test "adds" { assert true }
)");
  ASSERT_EQ(parsed.tree(), "");
  const ast::Script& script = parsed.script;
  EXPECT_EQ(script.imports.at(0).path, "a.mr");
  EXPECT_EQ(script.types.at(0).name.text + show(script.types.at(0).type), "Route(tuple code:string)");
  EXPECT_EQ(script.tests.at(0).name + show(script.tests.at(0).body), "adds{(assert true _)}");

  using enum ast::Function::Kind;
  std::vector<ast::Function::Kind> kinds;
  kinds.reserve(script.functions.size());
  for (const ast::Function& function : script.functions) kinds.push_back(function.kind);
  ASSERT_EQ(kinds, (std::vector{Extern, Fn, Combiner, Mapper, Reducer}));

  const ast::Function& push = script.functions[1];
  EXPECT_EQ(push.typeParameters.at(1).text, "K");
  EXPECT_TRUE(push.parameters.at(0).isMutable);
  EXPECT_EQ(show(push.parameters.at(0).type), "(index list T)");
  EXPECT_EQ(show(push.parameters.at(1).defaultValue), "1");
  EXPECT_EQ(show(push.result) + show(push.body), "(? T){(return n)}");

  const std::vector<ast::Annotation>& annotations = script.functions[2].annotations;
  EXPECT_EQ(annotations.at(0).span.text(), "@output(*Route, count: int)");
  EXPECT_EQ(show(annotations.at(0).arguments.at(1)), "count:int");
  EXPECT_EQ(annotations.at(1).name.text, "associative");
}

TEST(Parse, SpansAreBytesOfTheFile) {
  const SourceFile file("lib.mr", "姓 ((\nlet 名 = (1 + 2) * f'é{`a b`.c}'\n))");
  const auto begin = static_cast<std::uint32_t>(file.text().find("let"));
  const auto end = static_cast<std::uint32_t>(file.text().rfind('\n'));
  Diagnostics diagnostics;
  const ast::Script script = parse({.file = &file, .begin = begin, .end = end}, diagnostics);
  ASSERT_EQ(diagnostics.render(false), "");
  EXPECT_EQ(script.statements.at(0).span, (Span{.file = &file, .begin = begin, .end = end}));

  const auto& let = std::get<ast::Let>(script.statements[0].node);
  EXPECT_EQ(let.pattern.name.span.text(), "名");
  EXPECT_EQ(let.value->span.text(), "(1 + 2) * f'é{`a b`.c}'");
  const auto& product = std::get<ast::Binary>(let.value->node);
  EXPECT_EQ(product.left->span.text(), "1 + 2");
  EXPECT_EQ(std::get<ast::FormatString>(product.right->node).parts.at(0).value->span.text(), "`a b`.c");
}

}  // namespace
}  // namespace millrace
