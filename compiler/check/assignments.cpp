// Assignment, plain and with an operator.

#include "compiler/check/checker.h"
#include "compiler/tree/inspect.h"

namespace millrace::check {

using namespace tree;

void Checker::check(const ast::Assign& assign, Span span, Nodes& out) {
  Node* value = checkValue(*assign.value);
  if (!assign.op) {
    assignTo(*assign.target, value, out);
    return;
  }
  Node* place = checkPlace(*assign.target);
  if (requireChangeable(place, false) && !value->isError()) out.push_back(update(place, *assign.op, value, span));
}

void Checker::assignTo(const ast::Expr& target, Node* value, Nodes& out) {
  if (const auto* tuple = std::get_if<ast::Tuple>(&target.node)) {
    const Nodes parts = unpack(value, tuple->items.size(), target.span, out);
    for (std::size_t i = 0; i < parts.size(); ++i) assignTo(*tuple->items[i].value, parts[i], out);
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
  // Giving a variable a whole new value loses nothing that was meant for another.
  if (!requireChangeable(place, place->is<Read>())) return;
  out.push_back(at(target.span).assign(place, require(value, place->type, code(target.span.text()))));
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
  const std::string what = code(place->span.text());
  if (op == ast::BinaryOp::Add && (place->type->is(Kind::String) || place->type->is(Kind::List))) {
    if (Node* appended = tryLibrary("_add_in_place", {place, value}, span)) return appended;
  }
  Nodes statements;
  if (!place->is<Read>()) {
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
