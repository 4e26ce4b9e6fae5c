// Calling a function that has been chosen. Its body is checked anew for each list of argument types, and is inlined
// where an argument is something that cannot be stored: a lambda, a group's rows or a sequence still to be made.

#include <algorithm>
#include <ranges>

#include "compiler/check/checker.h"
#include "compiler/tree/inspect.h"

namespace millrace::check {

using namespace tree;

namespace {

constexpr int kDeepestCalls = 200;
constexpr std::size_t kMostNodes = 2'000'000;

bool isGenerator(const ast::Function& function) { return findAnnotation(function, "generator") != nullptr; }

bool isFullyAnnotated(const Signature& signature) {
  return !std::ranges::contains(signature.parameters, nullptr) && signature.function->typeParameters.empty();
}

bool returnsValue(const ast::Body& body) {
  return std::ranges::any_of(body.statements, [](const ast::Stmt& statement) {
    return std::visit(Overloaded{
                          [](const ast::Return& exit) { return exit.value != nullptr; },
                          [](const ast::If& branch) {
                            return returnsValue(branch.then) || (branch.otherwise && returnsValue(*branch.otherwise));
                          },
                          [](const ast::For& loop) { return returnsValue(loop.body); },
                          [](const ast::While& loop) { return returnsValue(loop.body); },
                          [](const auto&) { return false; },
                      },
                      statement.node);
  });
}

/// Labels can put arguments in another order than their parameters, and they are evaluated as written.
void holdReordered(const Make& make, const Match& match, std::vector<Node*>& values, std::vector<Node*>& statements) {
  std::map<const Argument*, Node**> written;
  std::vector<Node**> declared;
  for (std::size_t i = match.signature->changesFirst() ? 1 : 0; i < values.size(); ++i) {
    if (match.arguments[i] == nullptr || !types::isValue(values[i]->type)) continue;
    written[match.arguments[i]] = declared.emplace_back(&values[i]);
  }
  const auto inOrder = std::ranges::to<std::vector>(std::views::values(written));
  if (inOrder != declared) make.holdInOrder(inOrder, statements);
}

/// A comprehension may read variables that the callee, or the loop around a generator, changes. Those get a list.
/// So does one that a later argument must not overtake, since a deferred one runs after all the others.
bool canDefer(const Signature& signature, std::size_t index, std::span<Node* const> arguments) {
  const Type pattern = signature.parameters[index];
  if (pattern == nullptr || !pattern->is(Kind::Each) || signature.changesFirst()) return false;
  Node* value = arguments[index];
  const auto mustFollow = [&](Node* later) { return reachesOut(later) || (leavesTrace(later) && leavesTrace(value)); };
  if (std::ranges::any_of(arguments.subspan(index + 1), mustFollow)) return false;
  while (value->is<Do>()) value = value->operands.back();
  const auto* collect = value->as<Collect>();
  return collect != nullptr && value->type->is(Kind::List) &&
         (collect->isSelfContained || !isGenerator(*signature.function)) && !reachesOut(value);
}

}  // namespace

const Signature& Checker::signatureOf(const ast::Function& function) {
  if (const auto known = signatures_.find(&function); known != signatures_.end()) return known->second;
  const bool inLibrary = library_.owns(function.span);
  const Temporarily declaration(frame_, Frame{.site = inLibrary ? std::optional(function.span) : std::nullopt});
  const InnerScope scope(frame_);
  for (const ast::Identifier& name : function.typeParameters) {
    bind(name, types::intern({.kind = Kind::Parameter, .names = {name.text}}));
  }
  Signature signature{.function = &function, .result = function.result ? resolveType(*function.result) : nullptr};
  for (const ast::Parameter& parameter : function.parameters) {
    const bool hasType = parameter.type && !(inLibrary && takesType(parameter));
    signature.parameters.push_back(hasType ? resolveType(*parameter.type) : nullptr);
  }
  signature.passesNull = inLibrary && !signature.changesFirst();
  return signatures_.emplace(&function, std::move(signature)).first->second;
}

Frame Checker::frameFor(const ast::Function& function, Span call) {
  const bool inLibrary = library_.owns(function.span);
  used_.insert(&function);
  // The library's own ranges are over data that is there already.
  if (inLibrary && !frame_.site && function.name.text == "range") program_.countsFreely = true;
  return {.scope = inLibrary ? nullptr : &globals_,
          .function = frame_.function,
          .region = ++regionCount_,
          .site = inLibrary ? std::optional(at(call).span()) : std::nullopt,
          .activation = frame_.activation,
          .step = frame_.step};
}

Node* Checker::apply(const Match& match, Span span) {
  const Signature& signature = *match.signature;
  const ast::Function& function = *signature.function;
  if (!requireRoomToInline(span)) return at(span).error();
  const Temporarily deeper(callDepth_, callDepth_ + 1);
  Nodes values;
  for (std::size_t i = 0; i < match.arguments.size(); ++i) {
    if (match.arguments[i] == nullptr) {
      const Temporarily declaration(frame_, frameFor(function, span));
      values.push_back(checkValue(*function.parameters[i].defaultValue));
    } else {
      values.push_back(match.arguments[i]->callable ? at(span).nothing() : match.arguments[i]->value);
    }
  }
  if (signature.changesFirst() && !requireChangeable(values.front())) return at(span).error();

  Nodes statements;
  holdReordered(at(span), match, values, statements);
  const auto withoutNulls = [&](Nodes present) { return callWithValues(match, std::move(present), span); };
  return at(span).then(std::move(statements), at(span).unlessNull(values, match.passesNull, withoutNulls));
}

Node* Checker::callWithValues(const Match& match, Nodes values, Span span) {
  const Signature& signature = *match.signature;
  const ast::Function& function = *signature.function;
  bool mustInline = isGenerator(function);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::string what = library_.owns(function.span)
                                 ? nameOf(values[i])
                                 : code(function.parameters[i].name.text) + " of " + code(function.name.text);
    if (match.types[i] != nullptr) values[i] = require(values[i], match.types[i], what);
    mustInline = mustInline || !types::isValue(values[i]->type) || canDefer(signature, i, values);
  }
  if (anyError(values)) return at(span).error();
  if (function.kind == ast::Function::Kind::Extern) return callExternal(match, std::move(values), span);
  const std::size_t errorsBefore = diagnostics_.size();
  const auto usesTables = [&] { return frame_.function == program_.main && tableFunctions_.contains(&function); };
  Node* result = mustInline || usesTables() ? nullptr : callInstance(match, values, span);
  if (result == nullptr || usesTables()) {
    // That it uses tables shows only once its body has been checked, and refused.
    diagnostics_.all().resize(errorsBefore);
    result = callInline(match, values, span);
  }
  if (!isFullyAnnotated(signature)) attributeErrors(errorsBefore, function, span);
  if (signature.changesFirst() && !result->isError()) requireExclusive(values.front(), result, function);
  return result;
}

Node* Checker::callInstance(const Match& match, Nodes values, Span span) {
  const Signature& signature = *match.signature;
  const ast::Function& function = *signature.function;
  const bool inLibrary = library_.owns(function.span);
  std::vector<Type> argumentTypes;
  for (const Node* value : values) argumentTypes.push_back(value->type);
  // In a step, a function reads that step's snapshots of the top-level `var`s.
  const int step = frame_.step != nullptr && hasMutableGlobals_ && !inLibrary ? frame_.step->number : 0;
  Function*& instance = instances_[{&function, argumentTypes, step}];
  const bool isInProgress = instance != nullptr && instance->body == nullptr;
  if ((instance == nullptr || isInProgress) && !isFullyAnnotated(signature) && !requireNotRecursive(function, span)) {
    return at(span).error();
  }
  if (instance == nullptr) {
    const Temporarily callee(frame_, frameFor(function, span));
    const InnerScope scope(frame_);
    instance = frame_.function = at(function.name.span).function(function.name.text, {});
    instance->reportsAtCaller = inLibrary;
    const Type declared = bindTypeArguments(match);
    if (declared != nullptr) instance->result = declared;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const ast::Parameter& parameter = function.parameters[i];
      instance->parameters.push_back(declareVariable(parameter.name, argumentTypes[i], parameter.isMutable,
                                                     parameter.isMutable ? Storage::Reference : Storage::Local));
    }
    instance->body = checkFunctionBody(function, declared);
    if (!instance->isRecursive) instance->result = instance->body->type;
  } else if (isInProgress) {
    instance->isRecursive = true;
    // Without a declared result it can only give nothing, and a use of its value would be the wrong complaint.
    if (signature.result == nullptr && returnsValue(function.body)) return refuseRecursion(function, span);
  }
  Node* call = at(span).node(Call{instance}, instance->result, std::move(values));
  // So that each use outside top-level code is refused anew.
  if (!isInProgress && tableFunctions_.contains(&function)) instance = nullptr;
  return call;
}

Node* Checker::callInline(const Match& match, const Nodes& values, Span span) {
  const ast::Function& function = *match.signature->function;
  if (!requireNotRecursive(function, span)) return at(span).error();
  const Make make = at(span);
  const Temporarily callee(frame_, frameFor(function, span));
  const InnerScope scope(frame_);
  const Type declared = bindTypeArguments(match);
  Nodes statements;
  for (std::size_t i = match.signature->changesFirst() ? 1 : 0; i < values.size(); ++i) {
    const ast::Identifier& name = function.parameters[i].name;
    if (match.arguments[i] != nullptr && match.arguments[i]->callable) {
      bind(name, *match.arguments[i]->callable);
    } else if (canDefer(*match.signature, i, values)) {
      bind(name, Deferred{values[i]});
    } else {
      bindValue(name, values[i], statements);
    }
  }
  // Last, since evaluating another argument might move the place.
  if (match.signature->changesFirst()) {
    Variable* place = declareVariable(function.parameters.front().name, values.front()->type, true, Storage::Reference);
    statements.push_back(make.let(place, values.front()));
  }
  if (!isGenerator(function)) return make.then(std::move(statements), checkFunctionBody(function, declared));

  Outlet outlet{.type = declared == nullptr ? nullptr : itemsOf(declared), .collector = make.label()};
  frame_.outlet = &outlet;
  statements.push_back(checkFunctionBody(function, types::unit()));
  return make.node(Collect{.label = *outlet.collector, .isSelfContained = true},
                   types::list(outlet.type == nullptr ? types::error() : outlet.type),
                   {make.block(std::move(statements))});
}

Type Checker::bindTypeArguments(const Match& match) {
  for (const auto& [name, type] : match.typeArguments) bind({.text = name}, type);
  const Type result = match.signature->result;
  return result == nullptr ? nullptr : substitute(result, match.typeArguments);
}

Node* Checker::checkFunctionBody(const ast::Function& function, Type declaredResult) {
  const Make make = at(function.name.span);
  const Activation activation{.function = &function, .caller = frame_.activation};
  const Temporarily active(frame_.activation, &activation);
  Exit exit{.label = make.label(), .declared = declaredResult};
  const Temporarily returnsHere(frame_.exit, &exit);
  Node* body = checkBody(function.body);

  Type result = declaredResult;
  if (result == nullptr) {
    Nodes values;
    for (const Node* each : exit.returns) values.push_back(each->operands.front());
    result = values.empty() ? body->type : unify(values, "all that " + code(function.name.text) + " returns");
    for (std::size_t i = 0; i < values.size(); ++i) exit.returns[i]->operands.front() = values[i];
  }
  if (!body->type->is(Kind::Never) && !result->is(Kind::Unit) && !result->is(Kind::Error)) {
    report(function.name.span, code(function.name.text) + " can reach its end without returning " + code(result))
        .hint("end every path with `return` or `fail(…)`");
  }
  Node* whole = make.node(Labelled{exit.label}, result, {body});
  if (exit.table == nullptr || whole->isError()) return whole;
  if (body->type->is(Kind::Never) && result->is(Kind::Unit) && exit.returns.size() == 1)
    return define(exit.table, make.span(), {whole});
  return refuse(function.name.span,
                code(function.name.text) + " returns a table, so it must end with its only `return`",
                "to choose between tables, assign them to a `var` and return that");
}

bool Checker::requireNotRecursive(const ast::Function& function, Span call) {
  for (const Activation* active = frame_.activation; active != nullptr; active = active->caller) {
    if (active->function != &function) continue;
    refuseRecursion(function, call);
    return false;
  }
  return true;
}

Node* Checker::refuseRecursion(const ast::Function& function, Span call) {
  if (tableFunctions_.contains(&function))
    return refuse(call, code(function.name.text) + " uses tables, so it cannot call itself",
                  "use a loop and a `var` table");
  return refuse(call,
                code(function.name.text) + " is recursive, so it must declare the types of its parameters and result",
                "write it like " + code("fn " + function.name.text + "(n: int) -> int"));
}

void Checker::requireExclusive(const Node* place, Node* call, const ast::Function& function) {
  Node* body = call->is<Call>() ? call->as<Call>()->function->body : call->operands.back();
  if (body == nullptr || (call->is<Call>() && rootOf(place)->storage != Storage::Global) || !mayRead(body, place))
    return;
  const std::string name = code(rootOf(place)->name);
  report(place->span, name + " is also read by its own name while " + code(function.name.text) + " changes it")
      .hint("read a copy instead, made before the call with `let`");
}

bool Checker::requireRoomToInline(Span call) {
  if (callDepth_ < kDeepestCalls && program_.nodes.size() - nodesBefore_ < kMostNodes) return true;
  if (!std::exchange(isTooLarge_, true)) report(call, "the script is too large or too deeply nested to compile");
  return false;
}

void Checker::attributeErrors(std::size_t first, const ast::Function& function, Span use) {
  if (frame_.site) return;
  for (std::size_t i = first; i < diagnostics_.size(); ++i) {
    Diagnostic& error = diagnostics_.all()[i];
    const bool isInside = error.span.file == function.span.file && error.span.begin >= function.span.begin &&
                          error.span.end <= function.span.end;
    if (library_.owns(function.span) && error.span == use) {
      error.message = code(function.name.text) + " cannot work on these values: " + error.message;
      error.labels.clear();
    } else if (isInside && use != function.name.span && use != error.span) {
      error.label(use, code(function.name.text) + " is used here");
    }
  }
}

}  // namespace millrace::check
