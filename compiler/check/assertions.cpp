// `assert`, which can compare tables, and show how two sides differ.

#include "compiler/check/checker.h"
#include "compiler/check/step_checker.h"

namespace millrace::check {

using namespace tree;

void Checker::check(const ast::Assert& assertion, Span span, Nodes& out) {
  const Make make = at(span);
  const ast::Expr& written = *assertion.condition;
  const auto* comparison = std::get_if<ast::Comparison>(&written.node);
  Nodes statements;
  Nodes shown;
  Node* condition = comparison != nullptr && comparison->ops == std::vector{ast::CompareOp::Equal}
                        ? asCondition(checkEquality(*comparison, written.span, statements, shown))
                        : checkCondition(written);
  Nodes parts{make.string("assertion failed: "),
              assertion.message ? checkValue(*assertion.message) : make.string(std::string(written.span.text()))};
  Node* message = concatenate(parts, span);
  Node* failure = shown.empty() ? make.primitive("rt_fail", types::never(), {message})
                                : make.primitive("rt_fail_to_be_equal", types::never(), {message, shown[0], shown[1]});
  statements.push_back(make.choose(condition, make.nothing(), failure));
  out.push_back(statements.size() == 1 ? statements.front() : make.block(std::move(statements)));
}

Node* Checker::checkEquality(const ast::Comparison& equality, Span span, Nodes& statements, Nodes& shown) {
  const Make make = at(span);
  // Elsewhere it is not worth compiling the code that words the values.
  bool isShown = setting_.test != nullptr || setting_.echoes;
  Nodes sides;
  for (const ast::ExprPtr& operand : equality.operands) {
    Node* side = check(*operand);
    isShown = isShown || side->is<Define>();
    sides.push_back(side->is<Define>() ? StepChecker(*this, side, operand->span).collectAll() : requireValue(side));
  }
  if (!isShown || frame_.site || anyError(sides)) return compare(ast::CompareOp::Equal, sides[0], sides[1], span);
  for (Node*& side : sides) {
    // A literal takes its type from what it is compared with.
    if (constantOf(side) == nullptr) side = make.read(make.hold(side, statements));
    Node* copy = make.clone(side);
    shown.push_back(side->type->is(Kind::List) ? tryLibrary("_item_lines", {copy}, span)
                                               : concatenate({quoted(copy), make.string("\n")}, span));
  }
  return compare(ast::CompareOp::Equal, sides[0], sides[1], span);
}

}  // namespace millrace::check
