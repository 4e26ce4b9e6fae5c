#include "compiler/check/decimals.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "compiler/check/conversions.h"
#include "compiler/tree/inspect.h"
#include "runtime/values/decimal_text.h"

namespace millrace::check {

using namespace tree;

namespace {

constexpr int kMostPlaces = rt::Decimal::kDigits;
constexpr int kQuotientPlaces = 6;

bool isScale(std::int64_t places) { return places >= 0 && places <= kMostPlaces; }

std::unexpected<Refusal> refuseScale(Span span) {
  return std::unexpected(Refusal{
      .span = span,
      .message = std::format("a decimal's scale must be a literal number from 0 to {}", kMostPlaces),
      .hint = std::format("it is the number of places, as in `decimal(2)`; every decimal has {} digits", kMostPlaces)});
}

std::unexpected<Refusal> refuseSource(const Node* value) {
  return std::unexpected(Refusal{
      .span = value->span,
      .message = "a decimal is made from a string or a number, but this is `" + types::spell(value->type) + "`"});
}

/// A Constant holds its units, if they fit an int.
Node* constant(const Make& make, rt::Decimal value, Type type) {
  if (value.isWord()) return make.node(Constant{value.word()}, type);
  return make.primitive("rt_decimal_from_words", type, {make.integer(value.word()), make.integer(value.high)});
}

/// With the places that `text` has. Null if it is no number, or has too many digits.
Node* fromDigits(const Make& make, std::string_view text) {
  const std::int64_t places = rt::placesIn(text).value_or(-1);
  if (!isScale(places)) return nullptr;
  const std::optional<rt::Decimal> value = rt::parseDecimal(text, places, rt::ExtraPlaces::Refuse);
  return value ? constant(make, *value, types::decimal(static_cast<int>(places))) : nullptr;
}

/// The float has lost its digits, so they come from the source. Signs and brackets there were folded into it.
Node* fromFloatLiteral(const Make& make, Node* literal) {
  std::string text(literal->span.text());
  std::erase_if(text, [](char c) { return std::string_view("_() \t\r\n").contains(c); });
  text.replace(0, text.find_first_not_of("+-"), std::signbit(*constantIn<double>(literal)) ? "-" : "");
  Node* exact = fromDigits(make, text);
  return exact != nullptr ? exact : literal;
}

/// Null if they have no common type.
Type convertAlike(Program& program, std::vector<Node*>& values) {
  Type common = types::never();
  for (const Node* value : values) {
    common = commonType(common, value->type);
    if (common == nullptr) return nullptr;
  }
  for (Node*& value : values) value = convert(program, value, common, "");
  return common;
}

/// A conditional or a literal container, whose `alike` operands are of one type.
Node* alikeBeside(Program& program, Node* value, Type other) {
  const Make make(program, value->span);
  std::vector<Node*> alike(value->operands.begin() + (value->is<If>() ? 1 : 0), value->operands.end());
  for (Node*& each : alike) each = beside(program, each, value->is<If>() ? other : types::entry(other));
  const Type common = convertAlike(program, alike);
  if (common == nullptr || alike.empty()) return value;
  if (value->is<If>()) return make.choose(value->operands[0], alike[0], alike[1]);
  const Kind kind = value->type->kind;
  return make.node(MakeContainer{}, types::of(kind, kind == Kind::Dict ? common->parts : std::vector{common}), alike);
}

Node* recordBeside(Program& program, Node* record, Type other) {
  const std::vector<std::string>& names = record->type->names;
  std::vector<Node*> fields = record->operands;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::size_t match =
        names.empty() || other->names.empty() ? i : other->fieldIndex(names[i]).value_or(other->parts.size());
    if (match < other->parts.size()) fields[i] = beside(program, fields[i], other->parts[match]);
  }
  return Make(program, record->span).tuple(std::move(fields), names);
}

Node* scaleOf(const Make& make, const Node* value) { return make.integer(value->type->scale); }

/// An int as a decimal without places.
Node* asDecimal(const Make& make, Node* value) {
  if (value->type->is(Kind::Decimal)) return value;
  return value->is<Constant>() ? make.node(value->op, types::decimal(0))
                               : make.primitive("rt_decimal_from_int", types::decimal(0), {value});
}

/// Null unless `value` is a constant that `type` holds exactly.
Node* rescaleConstant(const Make& make, const Node* value, Type type) {
  const auto* units = constantIn<std::int64_t>(value);
  if (units == nullptr || type->scale < value->type->scale) return nullptr;
  const rt::Decimal exact = rt::rt_decimal_align(rt::rt_decimal_from_int(*units), type->scale - value->type->scale);
  return rt::decimals::isInRange(exact) ? constant(make, exact, type) : nullptr;
}

/// A product or a quotient, whose operands keep their own scales.
Node* combineUnaligned(Program& program, Span span, Arithmetic::Kind kind, int scale, std::vector<Node*> operands) {
  Type type = types::decimal(scale);
  for (Node*& operand : operands) {
    if (operand->type->is(Kind::Optional)) type = types::optional(type);
    operand = convertKeepingNull(program, {operand}, types::decimal(types::present(operand->type)->scale)).front();
  }
  return Make(program, span).node(Arithmetic{kind}, type, std::move(operands));
}

/// `decimal(value)`
Checked withOwnScale(Program& program, const Make& make, Node* value) {
  value = beside(program, value, types::decimal(0));
  if (value->type->is(Kind::Decimal) || value->type->is(Kind::Int)) return asDecimal(make, value);
  const auto* text = constantIn<std::string>(value);
  if (text == nullptr) {
    return std::unexpected(Refusal{.span = value->span,
                                   .message = "only a literal shows how many places it has",
                                   .hint = "give the scale, as in `decimal(…, 2)`"});
  }
  if (Node* literal = fromDigits(make, *text)) return literal;
  return std::unexpected(
      Refusal{.span = value->span, .message = std::format("this is not a number of at most {} digits", kMostPlaces)});
}

/// `decimal(value, scale)`
Checked withScale(Program& program, const Make& make, Node* value, Type type) {
  value = beside(program, value, type);
  if (const auto* text = constantIn<std::string>(value)) {
    if (const auto parsed = rt::parseDecimal(*text, type->scale, rt::ExtraPlaces::RoundHalfUp))
      return constant(make, *parsed, type);
  }
  if (value->type->is(Kind::Decimal) || value->type->is(Kind::Int)) return rescale(make, value, type);
  if (value->type->is(Kind::Never)) return convert(program, value, type, "");
  if (value->type->is(Kind::String) || value->type->is(Kind::Float)) {
    return make.primitive(value->type->is(Kind::String) ? "rt_str_to_decimal" : "rt_float_to_decimal", type,
                          {value, make.integer(type->scale)});
  }
  return refuseSource(value);
}

/// `try_decimal(value, scale)`. A number counts as the digits that it is printed with.
Checked withScaleOrNull(const Make& make, Node* value, Type type) {
  if (value->type->is(Kind::Float) || value->type->is(Kind::Int) || value->type->is(Kind::Decimal)) {
    Variable* text = make.variable("", types::string(), /*isMutable=*/true);
    value = make.then({make.let(text, make.string("")),
                       make.statement(Intrinsic{Intrinsic::Kind::AppendText}, {make.read(text), value})},
                      make.read(text));
  }
  if (!value->type->is(Kind::String)) return refuseSource(value);
  return make.primitive("rt_try_str_to_decimal", types::optional(type), {value, make.integer(type->scale)});
}

/// `round(value, digits)`, which has just those places if they are known.
Node* roundTo(const Make& make, Node* value, Node* digits) {
  const auto* known = constantIn<std::int64_t>(digits);
  const Type type = known == nullptr
                        ? value->type
                        : types::decimal(static_cast<int>(std::clamp<std::int64_t>(*known, 0, kMostPlaces)));
  return make.primitive("rt_decimal_round", type, {value, scaleOf(make, value), digits, make.integer(type->scale)});
}

}  // namespace

std::expected<Type, Refusal> decimalType(const ast::Call& call, Span span) {
  const bool isPlain = call.arguments.size() == 1 && call.arguments.front().form == ast::Argument::Form::Positional;
  const auto* literal = isPlain ? std::get_if<ast::Literal>(&call.arguments.front().value->node) : nullptr;
  const auto* scale = literal == nullptr ? nullptr : std::get_if<std::int64_t>(&literal->value);
  if (scale == nullptr || !isScale(*scale)) return refuseScale(span);
  return types::decimal(static_cast<int>(*scale));
}

Node* beside(Program& program, Node* value, Type other) {
  if (!value->type->contains(Kind::Float) || !other->contains(Kind::Decimal)) return value;
  const Make make(program, value->span);
  other = types::present(other);
  if (value->is<Constant>() && other->is(Kind::Decimal)) return fromFloatLiteral(make, value);
  if (value->is<Wrap>()) return make.wrap(beside(program, value->operands[0], other));
  if (value->is<Zero>() && value->type->is(Kind::Optional)) return make.zero(types::null());
  if (value->is<MakeRecord>() && other->is(Kind::Record)) return recordBeside(program, value, other);
  if (value->is<If>() || (value->is<MakeContainer>() && other->is(value->type->kind)))
    return alikeBeside(program, value, other);
  return value;
}

void putBesideEachOther(Program& program, std::vector<Node*>& values) {
  const auto exact = std::ranges::find_if(values, [](const Node* each) { return each->type->contains(Kind::Decimal); });
  if (exact == values.end()) return;
  const Type type = (*exact)->type;
  for (Node*& value : values) value = beside(program, value, type);
}

std::string mixedWithFloatHint(Type a, Type b) {
  const Type both = types::tuple({a, b});
  if (!both->contains(Kind::Decimal) || !both->contains(Kind::Float)) return "";
  return "a float is not exact, so it does not mix with a decimal; convert one, with `decimal(…, 2)` or `float(…)`";
}

Node* rescale(const Make& make, Node* value, Type type) {
  value = asDecimal(make, value);
  if (value->type == type) return value;
  if (Node* known = rescaleConstant(make, value, type)) return known;
  return make.primitive("rt_decimal_rescale", type, {value, scaleOf(make, value), make.integer(type->scale)});
}

Node* align(const Make& make, Node* value, Type type) {
  const Type own = types::present(value->type);
  if (own == type || !own->isNumeric()) return value;
  if (Node* known = rescaleConstant(make, value, type)) return known;
  return make.unlessNull({value}, [&](const std::vector<Node*>& present) {
    return make.primitive("rt_decimal_align", type,
                          {asDecimal(make, present[0]), make.integer(type->scale - own->scale)});
  });
}

Checked operateOnDecimals(Program& program, Span span, ast::BinaryOp op, Node* left, Node* right) {
  using enum ast::BinaryOp;
  const Make make(program, span);
  const int leftScale = types::present(left->type)->scale;
  const int rightScale = types::present(right->type)->scale;
  const Type common = types::decimal(std::max(leftScale, rightScale));
  if (op == Add || op == Subtract) {
    return passingNull(program, span, Arithmetic{op == Add ? Arithmetic::Kind::Add : Arithmetic::Kind::Subtract},
                       common, {left, right});
  }
  if (op == Divide) {
    return combineUnaligned(program, span, Arithmetic::Kind::Divide, std::max(common->scale, kQuotientPlaces),
                            {left, right});
  }
  if (op == FloorDivide || op == Modulo) {
    return make.unlessNull(convertKeepingNull(program, {left, right}, common), [&](std::vector<Node*> operands) {
      operands.push_back(make.integer(common->scale));
      return op == Modulo ? make.primitive("rt_decimal_remainder", common, operands)
                          : make.primitive("rt_decimal_quotient", types::decimal(0), operands);
    });
  }
  if (op != Multiply) return nullptr;
  if (isScale(leftScale + rightScale))
    return combineUnaligned(program, span, Arithmetic::Kind::Multiply, leftScale + rightScale, {left, right});
  return std::unexpected(Refusal{.span = span,
                                 .message = std::format("this product has {} places, and a decimal has at most {}",
                                                        leftScale + rightScale, kMostPlaces),
                                 .hint = "round a factor first, as in `decimal(…, 6)`"});
}

Checked callDecimalIntrinsic(Program& program, Span span, std::string_view name, const std::vector<Node*>& values) {
  const Make make(program, span);
  if (name == "decimal_scale") return scaleOf(make, values[0]);
  if (name == "decimal_round") return roundTo(make, values[0], values[1]);
  if (values.size() == 1) return withOwnScale(program, make, values[0]);
  const auto* scale = constantIn<std::int64_t>(values[1]);
  if (scale == nullptr || !isScale(*scale)) return refuseScale(values[1]->span);
  const Type type = types::decimal(static_cast<int>(*scale));
  if (name == "decimal_or_null") return withScaleOrNull(make, values[0], type);
  return withScale(program, make, values[0], type);
}

}  // namespace millrace::check
