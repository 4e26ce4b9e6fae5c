// Expressions that build records and containers.

#include <algorithm>
#include <format>

#include "compiler/check/checker.h"

namespace millrace::check {

using namespace tree;

std::vector<Checker::Item> Checker::expand(std::span<const ast::Argument> arguments, Nodes& statements) {
  using enum ast::Argument::Form;
  std::vector<Item> items;
  for (const ast::Argument& argument : arguments) {
    Node* value = argument.form == Typed ? refuse(argument.span, "this declares a type, where a value is expected",
                                                  "to give a value, write " + code(argument.label.text + "=…"))
                                         : checkValue(*argument.value);
    if (argument.form != Spread || value->isError()) {
      items.push_back({.name = argument.label.text, .value = value, .isLabel = true});
      continue;
    }
    const Type record = types::present(value->type);
    if (!record->is(Kind::Record)) {
      items.push_back(
          {.value = refuse(argument.span, "only a record or a tuple can be spread, but this is " + code(record))});
      continue;
    }
    const Make make = at(argument.span);
    std::vector<Node**> sofar;
    for (Item& item : items) sofar.push_back(&item.value);
    sofar.push_back(&value);
    make.holdInOrder(sofar, statements);
    Variable* whole = value->is<MakeRecord>() ? nullptr : make.hold(require(value, record, "the record"), statements);
    for (std::size_t i = 0; i < record->parts.size(); ++i) {
      items.push_back({.name = record->isTuple() ? "" : record->names[i],
                       .value = whole == nullptr ? value->operands[i] : make.field(make.read(whole), i)});
    }
  }
  return items;
}

Node* Checker::check(const ast::Tuple& tuple, Span span) {
  Nodes statements;
  const std::vector<Item> items = expand(tuple.items, statements);
  const bool isLabelled = std::ranges::contains(tuple.items, ast::Argument::Form::Named, &ast::Argument::form);
  const bool isRecord = std::ranges::none_of(items, &std::string::empty, &Item::name);
  Nodes fields;
  std::vector<std::string> names;
  for (const auto& [name, value, isLabel] : items) {
    if (value->isError()) return value;
    if (isLabelled && name.empty()) return refuse(value->span, "either every field has a name, or none has");
    const auto earlier = std::ranges::find(names, name);
    if (earlier == names.end()) {
      fields.push_back(value);
      if (isRecord) names.push_back(name);
      continue;
    }
    // `(*row, n=1)` replaces a field, but naming one twice is a slip.
    if (!isLabel || std::ranges::count(tuple.items, name, [](const auto& item) { return item.label.text; }) != 1) {
      return refuse(value->span, "the field " + code(name) + " appears twice");
    }
    fields[static_cast<std::size_t>(earlier - names.begin())] = value;
  }
  return at(span).then(std::move(statements), at(span).tuple(std::move(fields), std::move(names)));
}

Node* Checker::checkItems(Kind kind, const std::vector<ast::ExprPtr>& items, Span span) {
  Nodes values;
  for (const ast::ExprPtr& item : items) values.push_back(checkValue(*item));
  const Type type = containerOf(kind, {unify(values, "all items")}, span);
  return at(span).node(MakeContainer{}, type, std::move(values));
}

Node* Checker::check(const ast::List& list, Span span) { return checkItems(Kind::List, list.items, span); }

Node* Checker::check(const ast::Set& set, Span span) { return checkItems(Kind::Set, set.items, span); }

Node* Checker::check(const ast::Dict& dict, Span span) {
  Nodes keys;
  Nodes values;
  for (const auto& [key, value] : dict.entries) {
    keys.push_back(checkValue(*key));
    values.push_back(checkValue(*value));
  }
  const Type type = containerOf(Kind::Dict, {unify(keys, "all keys"), unify(values, "all values")}, span);
  Nodes entries;
  for (std::size_t i = 0; i < keys.size(); ++i) entries.push_back(at(keys[i]->span).tuple({keys[i], values[i]}));
  return at(span).node(MakeContainer{}, type, std::move(entries));
}

Node* Checker::check(const ast::Comprehension& comprehension, Span span) {
  using enum ast::Comprehension::Kind;
  const Make make = at(span);
  const Label label = make.label();
  Type type = types::error();
  Node* body = checkClauses(comprehension.clauses, [&] {
    Nodes parts{checkValue(*comprehension.item)};
    if (comprehension.kind == Dict) parts.push_back(checkValue(*comprehension.value));
    std::vector<Type> partTypes;
    for (const Node* part : parts) partTypes.push_back(part->type);
    const Kind sequence = comprehension.kind == Set ? Kind::Set : Kind::List;
    const Kind kind = comprehension.kind == Dict ? Kind::Dict : sequence;
    type = containerOf(kind, std::move(partTypes), span);
    return make.statement(Yield{label}, {kind == Kind::Dict ? make.tuple(parts) : parts.front()});
  });
  return make.node(Collect{.label = label}, type, {body});
}

Node* Checker::checkClauses(std::span<const ast::Comprehension::Clause> clauses,
                            const std::function<Node*()>& innermost) {
  if (clauses.empty()) return innermost();
  const ast::Comprehension::Clause& clause = clauses.front();
  return checkLoop(clause.pattern, check(*clause.source), [&] {
    Nodes conditions;
    for (const ast::ExprPtr& condition : clause.conditions) conditions.push_back(checkCondition(*condition));
    Node* body = checkClauses(clauses.subspan(1), innermost);
    for (; !conditions.empty(); conditions.pop_back()) body = at(body->span).when(conditions.back(), body);
    return body;
  });
}

Node* Checker::asSequence(Node* value) {
  if (!value->type->isTuple()) return value;
  Nodes statements;
  Nodes items =
      value->is<MakeRecord>() ? value->operands : unpack(value, value->type->parts.size(), value->span, statements);
  const Type type = types::list(unify(items, "all items"));
  const Make make = at(value->span);
  return make.then(std::move(statements), make.node(MakeContainer{}, type, std::move(items)));
}

Node* Checker::construct(Type record, const ast::Call& call, Span span) {
  Nodes statements;
  const std::vector<Item> items = expand(call.arguments, statements);
  Nodes values;
  std::vector<std::string> names;
  for (const auto& [name, value, isLabel] : items) {
    values.push_back(value);
    if (!name.empty()) names.push_back(name);
  }
  if (record->is(Kind::Error) || anyError(values)) return at(span).error();
  if (!record->is(Kind::Record)) return refuse(span, code(call.callee.text) + " is not a record type");
  const Type lone = values.size() == 1 && names.empty() ? types::present(values.front()->type) : types::unit();
  if (lone->is(Kind::Record) && !lone->isTuple() && !record->isTuple()) return pick(values.front(), record, span);
  if (!names.empty()) {
    // Values without a label fill the fields in order.
    names.clear();
    for (std::size_t i = 0; i < items.size(); ++i) {
      names.push_back(items[i].name.empty() && i < record->names.size() ? record->names[i] : items[i].name);
    }
  }
  return at(span).then(std::move(statements), require(at(span).tuple(values, names), record, code(call.callee.text)));
}

Node* Checker::pick(Node* record, Type wanted, Span span) {
  const Make make = at(span);
  Nodes statements;
  Variable* whole = make.hold(require(record, types::present(record->type), "the record"), statements);
  Nodes fields;
  for (std::size_t i = 0; i < wanted->parts.size(); ++i) {
    Node* field = fieldOf(make.read(whole), {.text = wanted->names[i], .span = span}, span);
    fields.push_back(require(field, wanted->parts[i], code(wanted->names[i])));
  }
  return make.then(std::move(statements), make.tuple(std::move(fields), wanted->names));
}

}  // namespace millrace::check
