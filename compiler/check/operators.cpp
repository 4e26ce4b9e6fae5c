// Operators. Plain arithmetic and comparison are nodes of their own, and the rest call the library.

#include <array>
#include <format>
#include <limits>

#include "compiler/check/checker.h"
#include "compiler/check/decimals.h"

namespace millrace::check {

using namespace tree;

namespace {

struct OperatorInfo {
  ast::BinaryOp op;
  std::string_view spelling;
  const char* function;
  std::optional<Arithmetic::Kind> arithmetic;
};

const OperatorInfo& infoOf(ast::BinaryOp op) {
  using enum ast::BinaryOp;
  static constexpr auto kOperators = std::to_array<OperatorInfo>({
      {Add, "+", "_add", Arithmetic::Kind::Add},
      {Subtract, "-", "_subtract", Arithmetic::Kind::Subtract},
      {Multiply, "*", "_multiply", Arithmetic::Kind::Multiply},
      {Divide, "/", "_divide", Arithmetic::Kind::Divide},
      {FloorDivide, "//", "_floor_divide", std::nullopt},
      {Modulo, "%", "_modulo", std::nullopt},
      {Power, "**", "_power", std::nullopt},
      {BitAnd, "&", "_bit_and", Arithmetic::Kind::BitAnd},
      {BitOr, "|", "_bit_or", Arithmetic::Kind::BitOr},
      {BitXor, "^", "_bit_xor", Arithmetic::Kind::BitXor},
      {ShiftLeft, "<<", "_shift_left", std::nullopt},
      {ShiftRight, ">>", "_shift_right", std::nullopt},
  });
  return *std::ranges::find(kOperators, op, &OperatorInfo::op);
}

bool isNative(Arithmetic::Kind kind, Type type) {
  if (kind >= Arithmetic::Kind::BitAnd) return type->is(Kind::Int) || type->is(Kind::Bool);
  return kind == Arithmetic::Kind::Divide ? type->is(Kind::Float) : type->isNumber();
}

/// Reads a float literal on either side as a decimal, if the other side is one.
void pairUp(Program& program, Node*& left, Node*& right) {
  left = beside(program, left, right->type);
  right = beside(program, right, left->type);
}

/// A way to read `value` again. A constant is repeated, so that it is still seen to be a literal.
Node* kept(const Make& make, Node* value, std::vector<Node*>& statements) {
  return value->is<Constant>() ? value : make.at(value->span).read(make.hold(value, statements));
}

/// `container`, converted to hold the item if that costs no more than searching it.
Node* widenedFor(Program& program, Node* container, Type item) {
  const Type type = container->type;
  if (!type->is(Kind::List) && !(type->is(Kind::Set) && container->is<MakeContainer>())) return container;
  container = beside(program, container, types::of(type->kind, {item}));
  const Type common = commonType(container->type->item(), types::present(item));
  return common == nullptr ? container : convert(program, container, types::of(type->kind, {common}), "");
}

Relation relationOf(ast::CompareOp op) {
  static_assert(static_cast<int>(ast::CompareOp::GreaterEqual) == static_cast<int>(Relation::GreaterEqual));
  return static_cast<Relation>(op);
}

}  // namespace

Node* Checker::check(const ast::Unary& unary, Span span) {
  using enum ast::UnaryOp;
  const Make make = at(span);
  if (unary.op == Not) return make.negation(checkCondition(*unary.operand));
  Node* operand = checkValue(*unary.operand);
  if (operand->isError()) return operand;
  if (unary.op == IsNull || unary.op == IsNotNull) {
    Node* isNull = make.isNull(make.wrap(operand));
    return unary.op == IsNull ? isNull : make.negation(isNull);
  }
  const Type type = types::present(operand->type);
  if (unary.op == Invert ? !type->is(Kind::Int) : !type->isNumeric() && !type->is(Kind::Never)) {
    return refuse(span, std::format("cannot apply `{}` to {}", span.text().front(), code(operand->type)));
  }
  if (unary.op == Plus) return operand;
  if (unary.op == Invert) return operate(ast::BinaryOp::BitXor, operand, make.integer(-1), span);
  if (const auto* constant = operand->as<Constant>()) {
    if (type->is(Kind::Float)) return make.real(-std::get<double>(constant->value));
    const auto value = std::get<std::int64_t>(constant->value);
    if (value != std::numeric_limits<std::int64_t>::min()) return make.node(Constant{-value}, type);
  }
  return operate(ast::BinaryOp::Multiply, operand, make.integer(-1), span);
}

Node* Checker::check(const ast::Binary& binary, Span span) {
  if (binary.op == ast::BinaryOp::And || binary.op == ast::BinaryOp::Or) {
    Node* left = checkCondition(*binary.left);
    Node* right = checkCondition(*binary.right);
    if (anyError({left, right})) return at(span).error();
    return binary.op == ast::BinaryOp::And ? at(span).both(left, right) : at(span).either(left, right);
  }
  Node* left = checkValue(*binary.left);
  return operate(binary.op, left, checkValue(*binary.right), span);
}

Node* Checker::operate(ast::BinaryOp op, Node* left, Node* right, Span span) {
  if (anyError({left, right})) return at(span).error();
  if (op == ast::BinaryOp::Coalesce) return coalesce(left, right, span);
  const OperatorInfo& info = infoOf(op);
  pairUp(program_, left, right);
  const Type common = commonType(types::present(left->type), types::present(right->type));
  if (info.arithmetic && common != nullptr && isNative(*info.arithmetic, common)) {
    return passingNull(program_, at(span).span(), Arithmetic{*info.arithmetic}, common, {left, right});
  }
  if (common != nullptr && common->is(Kind::Decimal)) {
    const Checked result = operateOnDecimals(program_, at(span).span(), op, left, right);
    if (!result) return refuse(span, result.error().message, result.error().hint);
    if (*result != nullptr) return *result;
  }
  if (Node* result = tryLibrary(info.function, {left, right}, span)) return result;
  if (op == ast::BinaryOp::Subtract && types::present(left->type)->is(Kind::Timestamp)) {
    return refuse(span, "`-` of timestamps would not say its unit",
                  "write `a.seconds_since(b)`, `a.days_since(b)` or `a.add_seconds(-n)`");
  }
  const bool hasText = types::present(left->type)->is(Kind::String) || types::present(right->type)->is(Kind::String);
  return refuse(span, std::format("cannot apply `{}` to {} and {}", info.spelling, code(left->type), code(right->type)),
                hasText ? "text does not convert by itself; use `int(…)`, `float(…)`, `string(…)` or an f-string"
                        : mixedWithFloatHint(left->type, right->type));
}

Node* Checker::coalesce(Node* left, Node* right, Span span) {
  pairUp(program_, left, right);
  const Type type = commonType(types::present(left->type), right->type);
  if (type == nullptr) return require(right, types::present(left->type), "the fallback");
  return at(span).node(Coalesce{}, type,
                       {convert(program_, left, types::optional(type), ""), convert(program_, right, type, "")});
}

Node* Checker::check(const ast::Comparison& comparison, Span span) {
  const Make make = at(span);
  // Each operand is evaluated once, and only if the comparisons before it hold.
  const auto chain = [&](const auto& rest, Node* left, std::size_t i) -> Node* {
    Node* right = checkValue(*comparison.operands[i + 1]);
    if (i + 1 == comparison.ops.size()) return compare(comparison.ops[i], left, right, span);
    Nodes statements;
    left = kept(make, left, statements);
    Node* middle = kept(make, right, statements);
    Node* first = compare(comparison.ops[i], left, make.clone(middle), span);
    return make.then(std::move(statements), make.both(first, rest(rest, middle, i + 1)));
  };
  return chain(chain, checkValue(*comparison.operands.front()), 0);
}

Node* Checker::compare(ast::CompareOp op, Node* left, Node* right, Span span) {
  const Make make = at(span);
  if (anyError({left, right})) return make.error();
  if (op == ast::CompareOp::In) return checkMembership(left, right, span);
  if (op == ast::CompareOp::NotIn) return make.negation(checkMembership(left, right, span));
  pairUp(program_, left, right);
  const Type type = commonType(types::present(left->type), types::present(right->type));
  if (type == nullptr) {
    const Type first = types::present(left->type);
    const std::string hint = first->isTime() ? "convert with " + code(types::spell(first) + "(…)")
                                             : mixedWithFloatHint(left->type, right->type);
    return refuse(span, "cannot compare " + code(left->type) + " with " + code(right->type),
                  hint.empty() ? "nothing converts by itself, but an int to a float or a decimal" : hint);
  }
  if (type->is(Kind::Decimal)) {
    left = align(make, left, type);
    right = align(make, right, type);
  }
  const Relation relation = relationOf(op);
  Nodes operands = convertKeepingNull(program_, {left, right}, type);
  if (relation <= Relation::NotEqual) {
    if (right->type != types::null()) return make.compare(relation, operands[0], operands[1]);
    Node* isNull = make.isNull(make.wrap(left));
    return relation == Relation::Equal ? isNull : make.negation(isNull);
  }
  if (type->is(Kind::Set)) return compareSets(relation, std::move(operands), span);
  return requireOrdered(type, span) ? make.compare(relation, operands[0], operands[1]) : make.error();
}

Node* Checker::compareSets(Relation relation, Nodes operands, Span span) {
  operands.push_back(at(span).boolean(relation == Relation::Less || relation == Relation::Greater));
  return asCondition(tryLibrary(relation <= Relation::LessEqual ? "_is_within" : "_encloses", operands, span));
}

std::string functionFor(ast::BinaryOp op) { return infoOf(op).function; }

Node* Checker::checkMembership(Node* item, Node* container, Span span) {
  container = asSequence(container);
  Nodes statements;
  item = kept(at(span), item, statements);
  Node* found = tryLibrary("_contains", {container, item}, span);
  if (found == nullptr) found = tryLibrary("_contains", {widenedFor(program_, container, item->type), item}, span);
  const Type keyed = types::present(container->type);
  if (found == nullptr && keyed->isContainer() && types::present(keyed->item())->is(Kind::Int))
    found = tryLibrary("_contains_whole", {container, item}, span);
  if (found == nullptr) return refuse(span, "cannot look for " + code(item->type) + " in " + code(container->type));
  return at(span).then(std::move(statements), asCondition(found));
}

bool Checker::requireOrdered(Type type, Span span) {
  if (types::isOrdered(type)) return true;
  report(span, "values of " + code(type) + " have no order");
  return false;
}

}  // namespace millrace::check
