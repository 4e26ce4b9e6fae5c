// Assignment, plain and with an operator.

#include <algorithm>

#include "compiler/check/checker.h"
#include "compiler/tree/inspect.h"

namespace millrace::check {

using namespace tree;

namespace {

/// For `text + a + b` or `items + a`, where `place` is on the far left and nowhere else: what is added to it.
std::vector<Node*> additionsTo(const Node* place, const Node* value) {
  const auto isJoin = [](const Node* node) {
    if (const auto* call = node->as<Call>()) return call->function->reportsAtCaller && call->function->name == "_add";
    return node->is<Primitive>() && node->as<Primitive>()->symbol == "rt_str_concat";
  };
  std::vector<Node*> additions;
  for (; isJoin(value); value = value->operands[0]) additions.insert(additions.begin(), value->operands[1]);
  const auto usesPlace = [&](Node* addition) { return countOverlaps(addition, place) != 0; };
  if (!isSame(value, place) || std::ranges::any_of(additions, usesPlace)) additions.clear();
  return additions;
}

}  // namespace

void Checker::check(const ast::Assign& assign, Span span, Nodes& out) {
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
  out.push_back(assignment(place, value, statement));
}

// Assignments that mean an update are made into one, which is the form that is quick and that later passes know.
Node* Checker::assignment(Node* place, Node* value, Span span) {
  const Make make = at(place->span);
  if (isFieldPath(place) && value->is<If>() && !value->isError()) {
    const Nodes& parts = value->operands;
    if (isSame(parts[2], place)) return make.when(parts[0], make.block({assignment(place, parts[1], span)}));
  }
  if (Nodes additions = isFieldPath(place) ? additionsTo(place, value) : Nodes{}; !additions.empty()) {
    for (Node*& each : additions) each = update(make.clone(place), ast::BinaryOp::Add, each, span);
    return make.block(std::move(additions));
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
  if (types::isCounted(place->type) && !place->type->is(Kind::Optional)) {
    if (Node* updated = tryLibrary(functionFor(op) + "_in_place", {place, value}, span)) return updated;
  }
  Nodes statements;
  if (!isFieldPath(place)) {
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
