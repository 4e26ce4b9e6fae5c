// Working out which function a call means.

#include <algorithm>
#include <format>

#include "compiler/check/aggregation.h"
#include "compiler/check/checker.h"
#include "compiler/check/step_checker.h"
#include "compiler/syntax/find_calls.h"

namespace millrace::check {

using namespace tree;

namespace {

bool anyError(const std::vector<Argument>& arguments) {
  return std::ranges::any_of(arguments,
                             [](const Argument& each) { return each.value != nullptr && each.value->isError(); });
}

/// Such a tuple serves the library as a list.
bool isUniformTuple(const Node* value) {
  if (value == nullptr || !value->type->isTuple()) return false;
  Type common = types::never();
  return std::ranges::all_of(value->type->parts,
                             [&](Type part) { return (common = commonType(common, part)) != nullptr; });
}

std::vector<std::string> parameterNames(const ast::Function& function) {
  std::vector<std::string> names;
  names.reserve(function.parameters.size());
  for (const ast::Parameter& parameter : function.parameters) names.push_back(parameter.name.text);
  return names;
}

/// For the argument at `position`, or with `label`. Null if there is none.
const ast::Parameter* parameterFor(const ast::Function& function, std::size_t position, const std::string& label) {
  const std::vector<ast::Parameter>& all = function.parameters;
  if (label.empty()) return position < all.size() ? &all[position] : nullptr;
  const auto found = std::ranges::find(all, label, [](const ast::Parameter& each) { return each.name.text; });
  return found == all.end() ? nullptr : &*found;
}

bool isForType(const std::vector<const ast::Function*>& overloads, std::size_t position, const std::string& label) {
  return std::ranges::any_of(overloads, [&](const ast::Function* function) {
    const ast::Parameter* parameter = parameterFor(*function, position, label);
    return parameter != nullptr && takesType(*parameter);
  });
}

/// Empty unless the expression is a bare name.
std::string nameIn(const ast::Expr& expr) {
  const auto* name = std::get_if<ast::Name>(&expr.node);
  return name == nullptr ? "" : name->text;
}

}  // namespace

const ast::Function* Checker::ownFunction(std::string_view name) const {
  const auto found = functions_.find(name);
  return frame_.site || found == functions_.end() ? nullptr : found->second;
}

std::vector<const ast::Function*> Checker::overloadsOf(const std::string& name, bool isInLibrary) {
  const auto own = functions_.find(name);
  return isInLibrary || own == functions_.end() ? library_.functions(name) : std::vector{own->second};
}

bool Checker::takesFunction(const ast::Call& call, const ast::Argument& argument, bool isInLibrary,
                            std::set<const ast::Parameter*>& seen) {
  const auto position = static_cast<std::size_t>(&argument - call.arguments.data());
  bool isCalled = false;
  for (const ast::Function* function : overloadsOf(call.callee.text, isInLibrary)) {
    const ast::Parameter* parameter = parameterFor(*function, position, argument.label.text);
    if (parameter == nullptr) continue;
    isCalled = callsParameter(*function, *parameter, seen);
    if (!isCalled) break;
  }
  return isCalled;
}

bool Checker::callsParameter(const ast::Function& function, const ast::Parameter& parameter,
                             std::set<const ast::Parameter*>& seen) {
  const std::string& name = parameter.name.text;
  const bool isInLibrary = library_.owns(function.span);
  // Calling a parameter that has a function's name may mean that function.
  if (parameter.type || !overloadsOf(name, isInLibrary).empty() || !seen.insert(&parameter).second) return false;
  const bool isCalled = std::ranges::any_of(ast::callsIn(function.body), [&](const ast::Call* call) {
    return call->callee.text == name || std::ranges::any_of(call->arguments, [&](const ast::Argument& argument) {
             return nameIn(*argument.value) == name && takesFunction(*call, argument, isInLibrary, seen);
           });
  });
  // One that is not called stays noted, which ends cycles and spares asking twice.
  if (isCalled) seen.erase(&parameter);
  return isCalled;
}

bool Checker::changesFirstArgument(const std::string& function) {
  const std::vector<const ast::Function*> overloads = overloadsOf(function, frame_.site.has_value());
  return !overloads.empty() && std::ranges::all_of(overloads, [](const ast::Function* each) {
    return !each->parameters.empty() && each->parameters.front().isMutable;
  });
}

Node* Checker::check(const ast::Call& call, Span span) {
  const std::string& name = call.callee.text;
  if (!frame_.site && aliases_.contains(name)) return construct(resolveTypeName(name, span), call, span);
  if (Node* aggregate = frame_.aggregation == nullptr ? nullptr : frame_.aggregation->tryCall(call, span))
    return aggregate;
  Node* receiver = checkReceiver(call);
  if (meansStep(call, receiver)) return StepChecker::check(*this, call, receiver, span);
  const Binding* bound = lookUp(frame_.scope, name);
  const auto* callable = bound == nullptr ? nullptr : std::get_if<Callable>(bound);
  // It may have been a table, and then the other arguments are not expressions.
  if (receiver != nullptr && receiver->isError()) return receiver;

  Nodes statements;
  const std::vector<Argument> arguments = checkArguments(call, receiver, statements);
  const auto* variable = bound == nullptr ? nullptr : std::get_if<Variable*>(bound);
  if (variable != nullptr && (*variable)->type->is(Kind::Error)) return at(span).error();
  Node* result =
      callable != nullptr ? callCallable(*callable, arguments, span) : callNamed(call.callee, arguments, span);
  return at(span).then(std::move(statements), result);
}

Node* Checker::checkReceiver(const ast::Call& call) {
  if (call.arguments.empty() || call.arguments.front().form != ast::Argument::Form::Positional) return nullptr;
  const std::string& name = call.callee.text;
  const ast::Expr& first = *call.arguments.front().value;
  const bool isPart = std::holds_alternative<ast::Field>(first.node) || std::holds_alternative<ast::Index>(first.node);
  if (isPart && changesFirstArgument(name)) return checkPlace(first);
  if (StepChecker::isSource(name) && meansStep(call, nullptr)) return nullptr;
  if (call.style != ast::Call::Style::Plain) return check(first);
  return StepChecker::isStep(name) || Aggregation::isAggregate(name) ? checkArgument(first).value : nullptr;
}

// Steps share names with the library, such as `join` and `count`, and a script's own function may have any.
bool Checker::meansStep(const ast::Call& call, const Node* receiver) {
  const std::string& name = call.callee.text;
  const ast::Function* own = ownFunction(name);
  const bool isOwn = own != nullptr && own->kind == ast::Function::Kind::Fn;
  if (receiver != nullptr && receiver->type->is(Kind::Table))
    return !isOwn || own->parameters.empty() || own->parameters.front().type;
  const Binding* bound = lookUp(frame_.scope, name);
  const bool isCallable = bound != nullptr && std::holds_alternative<Callable>(*bound);
  return !isOwn && !isCallable && StepChecker::isStep(name) && library_.functions(name).empty();
}

std::vector<Argument> Checker::checkArguments(const ast::Call& call, Node* receiver, Nodes& statements) {
  std::vector<Argument> arguments;
  for (const ast::Argument& written : call.arguments) {
    if (written.form == ast::Argument::Form::Spread || written.form == ast::Argument::Form::Typed) {
      for (const Item& item : expand({&written, 1}, statements))
        arguments.push_back({.value = item.value, .span = written.span});
      continue;
    }
    const std::string& callee = call.callee.text;
    if (ownFunction(callee) == nullptr && isForType(library_.functions(callee), arguments.size(), written.label.text)) {
      Node* zero = at(written.span).zero(resolveType(*written.value));
      arguments.push_back({.value = zero, .span = written.span, .label = written.label.text});
      continue;
    }
    if (passesHiddenFunction(call, written)) {
      const Callable function{.target = nameIn(*written.value), .frame = frame_};
      arguments.push_back({.span = written.span, .label = written.label.text, .callable = function});
      continue;
    }
    Argument argument = receiver != nullptr && arguments.empty() ? Argument{.value = receiver, .span = written.span}
                                                                 : checkArgument(*written.value);
    const bool isTable =
        argument.value != nullptr && argument.value->is<Define>() && ownFunction(call.callee.text) != nullptr;
    if (argument.value != nullptr && !isTable && !argument.value->type->is(Kind::Rows))
      argument.value = requireValue(argument.value);
    argument.label = written.label.text;
    arguments.push_back(std::move(argument));
  }
  return arguments;
}

bool Checker::passesHiddenFunction(const ast::Call& call, const ast::Argument& argument) {
  const std::string name = nameIn(*argument.value);
  const Binding* bound = lookUp(frame_.scope, name);
  const bool isHidden = scopeOfColumn(name) != nullptr || imported_.contains(name) ||
                        (bound != nullptr && !std::holds_alternative<Callable>(*bound));
  std::set<const ast::Parameter*> seen;
  return !frame_.site && isHidden && !overloadsOf(name, false).empty() && takesFunction(call, argument, false, seen);
}

Argument Checker::checkArgument(const ast::Expr& expr) {
  if (const auto* lambda = std::get_if<ast::Lambda>(&expr.node)) {
    return {.span = expr.span, .callable = Callable{.target = lambda, .frame = frame_}};
  }
  const auto* name = std::get_if<ast::Name>(&expr.node);
  if (name != nullptr && scopeOfColumn(name->text) == nullptr) {
    const Binding* bound = lookUpValue(frame_.scope, name->text, expr.span);
    if (bound != nullptr && std::holds_alternative<Callable>(*bound)) {
      return {.span = expr.span, .callable = std::get<Callable>(*bound)};
    }
    if (bound == nullptr && (ownFunction(name->text) != nullptr || !library_.functions(name->text).empty())) {
      return {.span = expr.span, .callable = Callable{.target = name->text, .frame = frame_}};
    }
  }
  return {.value = check(expr), .span = expr.span};
}

Node* Checker::callNamed(const ast::Identifier& name, const std::vector<Argument>& arguments, Span span) {
  const ast::Function* own = ownFunction(name.text);
  std::vector<const ast::Function*> overloads;
  if (frame_.site || !name.text.starts_with('_')) overloads = library_.functions(name.text);
  if (own != nullptr && own->kind != ast::Function::Kind::Fn && own->kind != ast::Function::Kind::Extern) own = nullptr;
  if (anyError(arguments) && (own != nullptr || !overloads.empty() || name.text == "print")) return at(span).error();

  if (own != nullptr) {
    if (Node* result = tryOverloads({&own, 1}, arguments, span)) return result;
  }
  if (Node* result = tryBuiltin(name.text, arguments, span)) return result;
  if (Node* result = tryOverloads(overloads, arguments, span)) return result;
  if (own != nullptr) return reportNoOverload({&own, 1}, arguments, span);
  if (std::ranges::any_of(arguments, isUniformTuple, &Argument::value)) {
    std::vector<Argument> withLists = arguments;
    for (Argument& argument : withLists) {
      if (isUniformTuple(argument.value)) argument.value = asSequence(argument.value);
    }
    if (Node* result = tryOverloads(overloads, withLists, span)) return result;
  }
  return overloads.empty() ? unknownFunction(name) : reportNoOverload(overloads, arguments, span);
}

Node* Checker::tryLibrary(const std::string& name, const Nodes& values, Span span) {
  if (check::anyError(values)) return at(span).error();
  std::vector<Argument> arguments;
  for (Node* value : values) arguments.push_back({.value = value, .span = value->span});
  return tryOverloads(library_.functions(name), arguments, span);
}

Node* Checker::tryOverloads(std::span<const ast::Function* const> overloads, const std::vector<Argument>& arguments,
                            Span span) {
  std::optional<Match> best;
  for (const ast::Function* overload : overloads) {
    auto found = match(signatureOf(*overload), arguments);
    if (found && (!best || found->cost < best->cost)) best = std::move(*found);
  }
  return best ? apply(*best, span) : nullptr;
}

Node* Checker::reportNoOverload(std::span<const ast::Function* const> overloads, const std::vector<Argument>& arguments,
                                Span span) {
  if (overloads.size() == 1) {
    const Signature& signature = signatureOf(*overloads.front());
    const Mismatch mismatch = match(signature, arguments).error();
    Diagnostic& error = report(mismatch.span.value_or(span), mismatch.message);
    if (!mismatch.unknownLabel.empty()) error.suggest(mismatch.unknownLabel, parameterNames(*overloads.front()));
    error.hint("it is declared as " + code(signature.spell()));
    return at(span).error();
  }
  std::string given;
  for (const Argument& argument : arguments) {
    given += std::format("{}{}{}{}", given.empty() ? "" : ", ", argument.label, argument.label.empty() ? "" : "=",
                         argument.value == nullptr ? "a function" : types::spell(argument.value->type));
  }
  Diagnostic& error = report(span, std::format("`{}` does not take `({})`", overloads.front()->name.text, given));
  const std::string& name = overloads.front()->name.text;
  const auto isColumn = [&](const Argument& each) {
    return each.value != nullptr && scopeOfColumn(each.span.text()) != nullptr;
  };
  if (Aggregation::isAggregate(name) && arguments.size() == 1 && isColumn(arguments.front())) {
    error.hint(std::format("for that of the whole column, compute it first: `let total = t |> {}({})`", name,
                           arguments.front().span.text()));
    return at(span).error();
  }
  for (const ast::Function* overload : overloads) error.hint("there is " + code(signatureOf(*overload).spell()));
  return at(span).error();
}

Node* Checker::unknownFunction(const ast::Identifier& name) {
  if (ownFunction(name.text) != nullptr) {
    return refuse(name.span, code(name.text) + " is a block, and cannot be called",
                  "pass it to `map`, `reduce` or `map_reduce`");
  }
  if (const Binding* bound = lookUp(frame_.scope, name.text);
      bound != nullptr && std::holds_alternative<Variable*>(*bound))
    return refuse(name.span, code(name.text) + " is " + code(std::get<Variable*>(*bound)->type) + ", not a function");
  std::vector<std::string> known = library_.names(false);
  known.append_range(StepChecker::names());
  known.insert(known.end(), {"print", "first", "last"});
  for (const auto& [each, function] : functions_) known.push_back(each);
  // What SQL and Python call them.
  static const std::map<std::string_view, std::string_view> kElsewhere{
      {"avg", "mean"}, {"stddev", "std"}, {"str", "string"}, {"length", "len"}};
  Diagnostic& error = report(name.span, "unknown function " + code(name.text));
  if (const auto other = kElsewhere.find(name.text); other != kElsewhere.end()) {
    error.hint("use " + code(other->second));
  } else {
    error.suggest(name.text, known);
  }
  return at(name.span).error();
}

Node* Checker::callCallable(const Callable& callable, const std::vector<Argument>& arguments, Span span) {
  if (anyError(arguments) || !requireRoomToInline(span)) return at(span).error();
  const Temporarily deeper(callDepth_, callDepth_ + 1);
  if (const auto* function = std::get_if<Function*>(&callable.target)) {
    Nodes values;
    for (const Argument& argument : arguments) values.push_back(argument.value);
    return at(span).node(Call{*function}, (*function)->result, std::move(values));
  }
  const Span call = at(span).span();
  const Temporarily whereWritten(frame_, callable.frame);
  if (const auto* name = std::get_if<std::string>(&callable.target)) {
    return callNamed({.text = *name, .span = call}, arguments, call);
  }
  const ast::Lambda& lambda = *std::get<const ast::Lambda*>(callable.target);
  if (lambda.parameters.size() != arguments.size()) {
    return refuse(call, std::format("the lambda has {} parameters, but is called with {} arguments",
                                    lambda.parameters.size(), arguments.size()));
  }
  frame_.region = ++regionCount_;
  const InnerScope scope(frame_);
  Nodes statements;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Argument& argument = arguments[i];
    if (argument.callable) {
      bind(lambda.parameters[i], *argument.callable);
    } else {
      bindValue(lambda.parameters[i], argument.value, statements);
    }
  }
  return at(call).then(std::move(statements), check(*lambda.body));
}

}  // namespace millrace::check
