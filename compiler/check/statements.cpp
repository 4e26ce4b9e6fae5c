// Declarations of variables, and control flow.

#include <algorithm>
#include <format>

#include "compiler/check/checker.h"
#include "compiler/check/exact_sums.h"
#include "compiler/check/loops.h"
#include "compiler/check/step_checker.h"
#include "compiler/tree/inspect.h"

namespace millrace::check {

using namespace tree;

namespace {

std::string exampleDeclaration(Type type) {
  if (type->is(Kind::Record)) return "(int, string?) = (0, null)";
  if (type->is(Kind::List)) return "list[int] = []";
  return type->is(Kind::Dict) ? "dict[string, int] = {}" : "int? = null";
}

/// Such as `lots[0]` and `d.get(key, [])`, which in Python would be the very thing that the variable holds.
bool isPartOfVariable(const Node& value) {
  if (value.type->parts.empty()) return false;
  if (value.is<Coalesce>()) return isPartOfVariable(*value.operands.front());
  const auto* call = value.as<Call>();
  const bool isLookup = call != nullptr && call->function->reportsAtCaller && call->function->name == "get";
  return rootOf(isLookup ? value.operands.front() : &value) != nullptr;
}

/// Such as `x == 2`, and `name.strip()` of a `var`.
bool isMistakenForAction(const ast::Expr& written, Node* value) {
  const auto* call = std::get_if<ast::Call>(&written.node);
  const bool isMethod = call != nullptr && call->style == ast::Call::Style::Method && !value->operands.empty();
  const Variable* receiver = isMethod ? rootOf(value->operands.front()) : nullptr;
  const bool looksLikeChange =
      receiver != nullptr && receiver->isMutable && value->type == value->operands.front()->type;
  return (looksLikeChange || value->is<Compare>()) && !hasEffects(value);
}

}  // namespace

Node* Checker::checkBody(const ast::Body& body) {
  const InnerScope scope(frame_);
  return at(body.span).block(checkStatements(body.statements));
}

Checker::Nodes Checker::checkStatements(const std::vector<ast::Stmt>& statements) {
  Nodes out;
  for (const ast::Stmt& statement : statements) {
    std::visit([&](const auto& node) { check(node, statement.span, out); }, statement.node);
  }
  return out;
}

void Checker::check(const ast::Let& let, Span span, Nodes& out) {
  Node* value = check(*let.value);
  const ast::Identifier& name = let.pattern.name;
  if (value->is<Define>() && let.pattern.parts.empty()) {
    declareTable(let, value, out);
    return;
  }
  value = requireValue(value);
  if (let.type) {
    const Type declared = resolveType(*let.type);
    value = require(value, declared, let.pattern.parts.empty() ? code(name.text) : "the value");
    if (value->isError()) value = at(span).zero(declared);
  } else if (let.isMutable && value->type->contains(Kind::Never) && !frame_.site) {
    value = refuse(let.value->span, "this value does not tell the variable's type",
                   "declare it, as in " + code("var " + name.text + ": " + exampleDeclaration(value->type)));
  }
  bindPattern(let.pattern, value, let.isMutable, out);
}

void Checker::bindPattern(const ast::Pattern& pattern, Node* value, bool isMutable, Nodes& out) {
  if (!pattern.parts.empty()) {
    const Nodes parts = unpack(value, pattern.parts.size(), pattern.span, out);
    for (std::size_t i = 0; i < parts.size(); ++i) bindPattern(pattern.parts[i], parts[i], isMutable, out);
    return;
  }
  Variable* variable = declareVariable(pattern.name, value->type, isMutable);
  const bool mayBeReadLater = setting_.earlier != nullptr && variable->storage == Storage::Global;
  facts_[variable].isCopy = isMutable && !frame_.site && !mayBeReadLater && isPartOfVariable(*value);
  noteOrigin(variable, value);
  if (!isMutable) facts_[variable].constant = constantOf(value);
  out.push_back(at(pattern.span).let(variable, value));
}

Checker::Nodes Checker::unpack(Node* value, std::size_t count, Span span, Nodes& out) {
  const Make make = at(span);
  const Type type = types::present(value->type);
  if (!type->is(Kind::List) && (!type->is(Kind::Record) || type->parts.size() != count)) {
    if (!value->isError()) report(span, std::format("{} cannot be taken apart into {} values", code(type), count));
    return Nodes(count, make.error());
  }
  Variable* whole = make.hold(require(value, type, "the value"), out);
  if (type->is(Kind::List)) {
    Node* size = make.size(make.read(whole));
    out.push_back(
        make.primitive("rt_check_unpacking", types::unit(), {size, make.integer(static_cast<std::int64_t>(count))}));
  }
  Nodes parts;
  for (std::size_t i = 0; i < count; ++i) {
    parts.push_back(itemOf(make.read(whole), make.integer(static_cast<std::int64_t>(i)), span));
  }
  return parts;
}

void Checker::check(const ast::If& branch, Span span, Nodes& out) {
  Node* condition = checkCondition(*branch.condition);
  Node* then = checkBody(branch.then);
  out.push_back(at(span).choose(condition, then, branch.otherwise ? checkBody(*branch.otherwise) : at(span).nothing()));
}

Node* Checker::checkLoop(const ast::Pattern& pattern, Node* source, const std::function<Node*()>& body) {
  if (!source->type->is(Kind::Rows)) source = asSequence(requireValue(source));
  if (types::present(source->type)->is(Kind::String)) source = tryLibrary("_characters", {source}, source->span);
  if (itemsOf(source->type) == nullptr) {
    source = refuse(source->span, "`for` cannot walk " + code(source->type),
                    source->type->is(Kind::Int) ? "to count, write `range(…)`" : "");
  }
  const Make make = at(source->span);
  const InnerScope scope(frame_);
  Nodes statements;
  const Type items = itemsOf(source->type);
  Variable* item = pattern.parts.empty() ? declareVariable(pattern.name, items) : make.variable("", items);
  if (!pattern.parts.empty()) bindPattern(pattern, make.read(item), false, statements);
  const Temporarily deeper(loopDepth_, loopDepth_ + 1);
  statements.push_back(body());
  return source->isError() ? source : loopOver(make, source, item, make.block(std::move(statements)));
}

Node* Checker::checkLoopBody(const ast::Body& body, LoopExits& exits, Span loop) {
  const Temporarily innermost(frame_.loop, &exits);
  frame_.loopStarts.push_back(loop.begin);
  Node* checked = checkBody(body);
  frame_.loopStarts.pop_back();
  return at(loop).statement(Labelled{exits.continueLabel}, {checked});
}

void Checker::check(const ast::For& loop, Span span, Nodes& out) {
  const Make make = at(span);
  Node* source = check(*loop.source);
  const bool sumsExactly = frame_.site || walksRows(source);
  // Library code changes none of the caller's variables, so a comprehension that it was given can feed it directly.
  if (frame_.site && std::holds_alternative<ast::Name>(loop.source->node)) {
    if (auto* collect = std::get_if<Collect>(&source->op)) collect->isSelfContained = true;
  }
  LoopExits exits{.breakLabel = make.label(), .continueLabel = make.label()};
  Node* walk = checkLoop(loop.pattern, source, [&] { return checkLoopBody(loop.body, exits, span); });
  Node* whole = make.statement(Labelled{exits.breakLabel}, {walk});
  out.push_back(sumsExactly ? withExactSums(make, whole) : whole);
}

void Checker::check(const ast::While& loop, Span span, Nodes& out) {
  const Make make = at(span);
  LoopExits exits{.breakLabel = make.label(), .continueLabel = make.label()};
  const Temporarily deeper(loopDepth_, loopDepth_ + 1);
  frame_.loopStarts.push_back(span.begin);
  Node* condition = checkCondition(*loop.condition);
  frame_.loopStarts.pop_back();
  const bool isEndless = condition->equals({true});
  Node* body = checkLoopBody(loop.body, exits, span);
  if (!isEndless) body = make.choose(condition, body, make.leave(exits.breakLabel, make.nothing()));
  Node* forever = make.node(Loop{.mayNeverEnd = !frame_.site}, types::never(), {body});
  out.push_back(isEndless && !exits.breaks ? forever : make.statement(Labelled{exits.breakLabel}, {forever}));
}

void Checker::check(const ast::Break& /*jump*/, Span span, Nodes& out) {
  if (frame_.loop == nullptr) {
    report(span, "`break` belongs in a loop");
    return;
  }
  frame_.loop->breaks = true;
  out.push_back(at(span).leave(frame_.loop->breakLabel, at(span).nothing()));
}

void Checker::check(const ast::Continue& /*jump*/, Span span, Nodes& out) {
  if (frame_.loop == nullptr) {
    report(span, "`continue` belongs in a loop");
    return;
  }
  out.push_back(at(span).leave(frame_.loop->continueLabel, at(span).nothing()));
}

void Checker::check(const ast::Return& exit, Span span, Nodes& out) {
  if (frame_.exit == nullptr) {
    report(span, "`return` belongs in a function or a block");
    return;
  }
  Node* value = exit.value ? check(*exit.value) : at(span).nothing();
  if (value->is<Define>() && frame_.exit->declared == nullptr) {
    returnTable(value, span, out);
    return;
  }
  if (!value->type->is(Kind::Unit)) value = requireValue(value);
  if (frame_.outlet != nullptr && exit.value) {
    value = refuse(span, "a block returns no value", "to give a row, write `emit`");
  } else if (frame_.exit->declared != nullptr) {
    value = require(value, frame_.exit->declared, "the result");
  }
  out.push_back(frame_.exit->returns.emplace_back(at(span).leave(frame_.exit->label, value)));
}

void Checker::check(const ast::Evaluate& evaluate, Span span, Nodes& out) {
  Node* value = check(*evaluate.value);
  if (value->is<Define>()) value = StepChecker(*this, value, span).showFirstRows();
  if (setting_.echoes && frame_.scope == &globals_ && types::isValue(value->type) && !value->type->is(Kind::Never)) {
    out.push_back(echo(value));
    return;
  }
  out.push_back(value);
  if (const Variable* changed = variableChangedBy(*value)) {
    noteChange(changed, span);
  } else if (isMistakenForAction(*evaluate.value, value)) {
    report(span, "this gives a value that is never used, and changes nothing").hint("to keep it, assign it with `=`");
  }
}

}  // namespace millrace::check
