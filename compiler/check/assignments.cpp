// Assignment, plain and with an operator.

#include <algorithm>

#include "compiler/check/checker.h"
#include "compiler/check/decimals.h"
#include "compiler/tree/inspect.h"

namespace millrace::check {

using namespace tree;

namespace {

struct Update {
  ast::BinaryOp op;
  Node* value;
};

/// The operator behind a node, if it is one that can work on a string or container in place.
std::optional<ast::BinaryOp> inPlaceOperator(const Node* node) {
  using enum ast::BinaryOp;
  if (symbolOf(*node) == "rt_str_concat") return Add;
  const auto* call = node->as<Call>();
  if (call == nullptr || !call->function->reportsAtCaller) return std::nullopt;
  for (const ast::BinaryOp op : {Add, Subtract, BitOr}) {
    if (call->function->name == functionFor(op)) return op;
  }
  return std::nullopt;
}

/// For `text + a + b` or `items | a`, where `place` is on the far left and nowhere else: what is done to it.
std::vector<Update> updatesOf(const Node* place, const Node* value) {
  std::vector<Update> updates;
  for (; const auto op = inPlaceOperator(value); value = value->operands[0]) {
    updates.insert(updates.begin(), {.op = *op, .value = value->operands[1]});
  }
  const auto usesPlace = [&](const Update& update) { return mayRead(update.value, place); };
  if (!isSame(value, place) || std::ranges::any_of(updates, usesPlace)) updates.clear();
  return updates;
}

}  // namespace

void Checker::check(const ast::Assign& assign, Span span, Nodes& out) {
  const auto* name = std::get_if<ast::Name>(&assign.target->node);
  const Binding* bound = name == nullptr ? nullptr : lookUp(frame_.scope, name->text);
  if (const auto* table = bound == nullptr ? nullptr : std::get_if<TableVariable>(bound)) {
    assignTable(*table, assign, span, out);
    return;
  }
  if (bound != nullptr && std::holds_alternative<plan::Table*>(*bound)) {
    report(assign.target->span, "cannot change " + code(name->text) + ", which is not a `var`")
        .hint("a `var` table is computed each time that it is assigned");
    return;
  }
  Node* value = checkValue(*assign.value);
  if (!assign.op) {
    assignTo(*assign.target, value, span, out);
    return;
  }
  Node* place = checkPlace(*assign.target);
  if (!requireChangeable(place) || value->isError()) return;
  noteChange(rootOf(place), span);
  out.push_back(update(place, *assign.op, value, span));
}

void Checker::assignTo(const ast::Expr& target, Node* value, Span statement, Nodes& out) {
  if (const auto* tuple = std::get_if<ast::Tuple>(&target.node)) {
    const Nodes parts = unpack(value, tuple->items.size(), target.span, out);
    for (std::size_t i = 0; i < parts.size(); ++i) assignTo(*tuple->items[i].value, parts[i], statement, out);
    return;
  }
  const auto* name = std::get_if<ast::Name>(&target.node);
  if (name != nullptr && lookUp(frame_.scope, name->text) == nullptr) {
    Diagnostic& error = report(target.span, "unknown name " + code(name->text));
    error.hint("to declare it, write " + code("var " + name->text + " = …") + ", or `let` if it never changes");
    declareVariable({.text = name->text, .span = target.span}, types::error(), true);
    return;
  }
  Node* place = checkPlace(target);
  if (!requireChangeable(place)) return;
  // Giving a variable a whole new value loses nothing that was meant for another.
  if (!place->is<Read>()) noteChange(rootOf(place), statement);
  noteOrigin(rootOf(place), value);
  out.push_back(assignment(place, value, statement));
}

// Assignments that mean an update are made into one, which is the form that is quick and that later passes know.
Node* Checker::assignment(Node* place, Node* value, Span span) {
  const Make make = at(place->span);
  if (isFieldPath(place) && value->is<If>() && !value->isError() && !place->type->is(Kind::Bool)) {
    const Nodes& parts = value->operands;
    if (isSame(parts[2], place)) return make.when(parts[0], make.block({assignment(place, parts[1], span)}));
    if (isSame(parts[1], place))
      return make.when(make.negation(parts[0]), make.block({assignment(place, parts[2], span)}));
  }
  if (const auto updates = isFieldPath(place) ? updatesOf(place, value) : std::vector<Update>{}; !updates.empty()) {
    Nodes statements;
    for (const auto& [op, operand] : updates) statements.push_back(update(make.clone(place), op, operand, span));
    return make.block(std::move(statements));
  }
  return make.assign(place, require(value, place->type, nameOf(place)));
}

// Unlike an expression, a place cannot pass a null through: there would be nothing to change.
Node* Checker::checkPlace(const ast::Expr& target) {
  const auto checkWhole = [&](const ast::Expr& whole) {
    Node* place = checkPlace(whole);
    return require(place, types::present(place->type), code(whole.span.text()));
  };
  if (const auto* field = std::get_if<ast::Field>(&target.node)) {
    return fieldOf(checkWhole(*field->object), field->name, target.span);
  }
  const auto* index = std::get_if<ast::Index>(&target.node);
  if (index == nullptr || index->indices.size() != 1) return checkValue(target);
  Node* container = checkWhole(*index->object);
  Node* key = checkValue(*index->indices.front());
  if (container->type->is(Kind::String)) {
    return refuse(target.span, "a string cannot be changed in place", "build a new one from slices");
  }
  if (container->type->is(Kind::Dict)) key = require(key, container->type->item(), "the key");
  if (container->type->is(Kind::List)) key = require(key, types::integer(), "an index");
  return itemOf(container, key, target.span);
}

Node* Checker::update(Node* place, ast::BinaryOp op, Node* value, Span span) {
  const Make make = at(span);
  const std::string what = nameOf(place);
  Nodes statements;
  if (types::isCounted(place->type) && !place->type->is(Kind::Optional)) {
    if (Node* updated = tryLibrary(functionFor(op) + "_in_place", {place, value}, span)) return updated;
  } else if (types::isCounted(place->type) && isFieldPath(place) && !value->type->is(Kind::Optional)) {
    // A null stays null, and anything else is updated in place.
    value = make.at(value->span).read(make.hold(value, statements));
    Node* present = make.block({update(make.unwrap(make.clone(place)), op, value, span)});
    statements.push_back(make.choose(make.isNull(place), make.nothing(), present));
    return make.block(std::move(statements));
  }
  if (!isFieldPath(place)) {
    value = beside(program_, value, place->type);
    // The place is found once, after the value, whose evaluation might move it.
    value = make.at(value->span).read(make.hold(value, statements));
    Variable* reference = make.variable("", place->type, true, Storage::Reference);
    statements.push_back(make.let(reference, place));
    place = make.read(reference);
  }
  statements.push_back(make.assign(place, require(operate(op, make.clone(place), value, span), place->type, what)));
  return statements.size() == 1 ? statements.front() : make.block(std::move(statements));
}

}  // namespace millrace::check
