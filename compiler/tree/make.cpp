#include "compiler/tree/make.h"

#include <algorithm>
#include <utility>

#include "compiler/tree/inspect.h"

namespace millrace::tree {

Node* Make::node(Op op, Type type, std::vector<Node*> operands) const {
  return &program_->nodes.emplace_back(std::move(op), type, span_, std::move(operands));
}

Node* Make::statement(Op op, std::vector<Node*> operands) const {
  return node(std::move(op), types::unit(), std::move(operands));
}

Variable* Make::variable(std::string name, Type type, bool isMutable, Storage storage) const {
  return &program_->variables.emplace_back(std::move(name), type, span_, isMutable, storage);
}

Function* Make::function(std::string name, std::vector<Variable*> parameters) const {
  return &program_->functions.emplace_back(std::move(name), span_, std::move(parameters), types::unit());
}

Accumulator* Make::accumulator(Accumulator accumulator) const {
  return &program_->accumulators.emplace_back(std::move(accumulator));
}

Node* Make::tuple(std::vector<Node*> fields, std::vector<std::string> names) const {
  std::vector<Type> parts;
  parts.reserve(fields.size());
  for (const Node* field : fields) parts.push_back(field->type);
  return node(MakeRecord{}, types::of(Kind::Record, std::move(parts), std::move(names)), std::move(fields));
}

Node* Make::field(Node* record, std::size_t index) const {
  return node(Field{index}, record->type->parts[index], {record});
}

std::vector<Node*> Make::fields(Variable* record) const {
  std::vector<Node*> all;
  for (std::size_t i = 0; i < record->type->parts.size(); ++i) all.push_back(field(read(record), i));
  return all;
}

Node* Make::whenPresent(Node* value, const std::function<Node*(Node*)>& action) const {
  if (!value->type->is(Kind::Optional)) return action(value);
  std::vector<Node*> statements;
  Variable* kept = hold(value, statements);
  statements.push_back(choose(isNull(read(kept)), nothing(), action(unwrap(read(kept)))));
  return block(std::move(statements));
}

Node* Make::wrap(Node* value) const {
  return value->type->is(Kind::Optional) ? value : node(Wrap{}, types::optional(value->type), {value});
}

Node* Make::unwrap(Node* value) const {
  return value->type->is(Kind::Optional) ? node(Unwrap{}, value->type->item(), {value}) : value;
}

Node* Make::parse(Node* text, Type type) const {
  if (type->is(Kind::Decimal))
    return primitive("rt_parse_decimal", types::optional(type), {text, integer(type->scale)});
  const std::string symbol = type->is(Kind::Float) ? "rt_parse_float_field" : "rt_parse_" + types::spell(type);
  return primitive(symbol, types::optional(type), {text});
}

Node* Make::negation(Node* condition) const {
  return node(Arithmetic{Arithmetic::Kind::BitXor}, types::boolean(), {condition, boolean(true)});
}

Node* Make::primitive(std::string symbol, Type result, std::vector<Node*> arguments) const {
  return node(Primitive{.symbol = std::move(symbol)}, result, std::move(arguments));
}

Node* Make::then(std::vector<Node*> statements, Node* value) const {
  if (statements.empty()) return value;
  if (value->is<Define>()) {
    statements.append_range(value->operands);
    return node(value->op, value->type, std::move(statements));
  }
  statements.push_back(value);
  return node(Do{}, value->type, std::move(statements));
}

Node* Make::block(std::vector<Node*> statements) const {
  const bool ends = std::ranges::none_of(statements, [](const Node* each) { return each->type->is(Kind::Never); });
  return node(Do{}, ends ? types::unit() : types::never(), std::move(statements));
}

Node* Make::choose(Node* condition, Node* whenTrue, Node* whenFalse) const {
  const Type type = whenTrue->type->is(Kind::Never) ? whenFalse->type : whenTrue->type;
  return node(If{}, type, {condition, whenTrue, whenFalse});
}

Variable* Make::hold(Node* value, std::vector<Node*>& statements) const {
  if (const auto* known = value->as<Read>(); known != nullptr && !known->variable->isMutable) return known->variable;
  Variable* kept = variable("", value->type);
  statements.push_back(let(kept, value));
  return kept;
}

void Make::holdInOrder(const std::vector<Node**>& values, std::vector<Node*>& statements) const {
  if (std::ranges::none_of(values, [](Node** value) { return reachesOut(*value) || leavesTrace(*value); })) return;
  for (Node** value : values) *value = at((*value)->span).read(hold(*value, statements));
}

Node* Make::unlessNull(std::vector<Node*> operands, const std::vector<bool>& passesNull,
                       const std::function<Node*(std::vector<Node*>)>& body) const {
  if (!std::ranges::contains(passesNull, true)) return body(std::move(operands));
  std::vector<Node*> statements;
  Node* anyNull = nullptr;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    Variable* kept = hold(operands[i], statements);
    operands[i] = at(operands[i]->span).read(kept);
    if (!passesNull[i]) continue;
    operands[i] = at(operands[i]->span).unwrap(operands[i]);
    anyNull = anyNull == nullptr ? isNull(read(kept)) : either(anyNull, isNull(read(kept)));
  }
  Node* result = body(std::move(operands));
  if (result->isError()) return result;
  if (!result->type->is(Kind::Unit)) result = wrap(result);
  return then(std::move(statements), choose(anyNull, zero(result->type), result));
}

Node* Make::unlessNull(std::vector<Node*> operands, const std::function<Node*(std::vector<Node*>)>& body) const {
  std::vector<bool> passesNull;
  passesNull.reserve(operands.size());
  for (const Node* operand : operands) passesNull.push_back(operand->type->is(Kind::Optional));
  return unlessNull(std::move(operands), passesNull, body);
}

Node* Make::clone(const Node* original) const {
  Node* copy = &program_->nodes.emplace_back(*original);
  for (Node*& operand : copy->operands) operand = clone(operand);
  return copy;
}

Node* Make::give(std::int64_t number, const Options& options) const {
  std::vector<Node*> statements;
  for (const auto& [name, value] : options) {
    const auto given = [&](Node* item) {
      return primitive("rt_give_" + types::spell(item->type), types::unit(), {integer(number), string(name), item});
    };
    if (value->type->is(Kind::List)) {
      Variable* item = variable("", types::string());
      statements.push_back(statement(For{item}, {value, given(read(item))}));
    } else {
      statements.push_back(given(value->type->is(Kind::Bool) ? choose(value, integer(1), integer(0)) : value));
    }
  }
  return block(std::move(statements));
}

}  // namespace millrace::tree
