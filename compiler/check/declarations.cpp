// A script as a whole: its declarations, and then its statements in order.

#include <algorithm>
#include <ranges>

#include "compiler/check/checker.h"
#include "compiler/check/decimals.h"

namespace millrace::check {

using namespace tree;

namespace {

std::vector<std::string> annotationsAllowedOn(ast::Function::Kind kind) {
  using enum ast::Function::Kind;
  if (kind == Extern) return {"library"};
  if (kind == Mapper) return {"output"};
  if (kind == Reducer || kind == Combiner) return {"output", "associative"};
  return {};
}

std::string conversionHint(Type from, Type to) {
  from = types::present(from);
  to = types::present(to);
  if (from->is(Kind::Never)) return "to allow null, declare it as " + code(types::optional(to));
  if (from->is(Kind::Float) && to->is(Kind::Int)) {
    return "convert with `int(…)` or `round(…)`, or make it a float from the start, as in `0.0`";
  }
  if (from->is(Kind::Decimal) && to->is(Kind::Int)) {
    return "convert with `int(…)` or `round(…)`, or make it a decimal from the start, as in " +
           code("decimal(0, " + std::to_string(from->scale) + ")");
  }
  if (to->is(Kind::Decimal) && (from->isNumeric() || from->is(Kind::String))) {
    return "nothing is rounded by itself; write " + code("decimal(…, " + std::to_string(to->scale) + ")");
  }
  if (((from->is(Kind::String) || from->is(Kind::Decimal)) && to->isNumber()) ||
      (to->is(Kind::String) && from->parts.empty()) || (from->is(Kind::String) && to->isTime())) {
    return "convert with " + code(types::spell(to) + "(…)");
  }
  return "";
}

}  // namespace

const ast::Annotation* findAnnotation(const ast::Function& function, std::string_view name) {
  const auto found = std::ranges::find(function.annotations, name, [](const auto& each) { return each.name.text; });
  return found == function.annotations.end() ? nullptr : &*found;
}

bool anyError(const std::vector<Node*>& nodes) { return std::ranges::any_of(nodes, &Node::isError); }

Declared checkScript(const std::deque<Module>& modules, const Setting& setting, Library& library, ColumnFinder& finder,
                     Program& program, plan::Plan& plan, Diagnostics& diagnostics) {
  Checker checker(modules, setting, library, finder, program, plan, diagnostics);
  checker.checkScript();
  return setting.earlier == nullptr ? Declared() : checker.declared();
}

Checker::Checker(const std::deque<Module>& modules, const Setting& setting, Library& library, ColumnFinder& finder,
                 Program& program, plan::Plan& plan, Diagnostics& diagnostics)
    : modules_(modules),
      setting_(setting),
      library_(library),
      finder_(finder),
      program_(program),
      plan_(plan),
      diagnostics_(diagnostics) {}

void Checker::checkScript() {
  const Module& own = modules_.back();
  const Make make = at(own.span);
  program_.main = make.function("main", {});
  frame_ = {.scope = &globals_, .function = program_.main};
  unknownImport_ = make.variable("", types::error(), false, Storage::Global);
  for (const Module& module : modules_) modulesByFile_[module.span.file] = &module;
  for (const Module& module : modules_) declareTypes(module);
  if (setting_.earlier != nullptr) takeOverTypes(*setting_.earlier);
  for (const Module& module : modules_) {
    for (const ast::Function& function : module.script.functions) declare(function);
    declareImportedNames(module);
  }
  if (setting_.earlier != nullptr) takeOverNames(*setting_.earlier);

  for (const Module& module : modules_) {
    if (isImported(module.span)) checkImportedAtOnce(module);
  }
  if (setting_.test != nullptr) {
    Node* body = checkBody(setting_.test->body);
    topLevel_.push_back(body);
  } else {
    for (const ast::Stmt& statement : own.script.statements) checkTopLevel(statement);
  }
  prologue_.append_range(topLevel_);
  program_.main->body = make.block(std::move(prologue_));

  isCheckingUnused_ = true;
  if (setting_.test == nullptr) {
    for (const Module& module : modules_) checkUnused(module.script);
    for (const ast::Test& test : own.script.tests) withoutRunning([&] { checkBody(test.body); });
  }
  diagnostics_.all().append_range(importErrors_);
  if (diagnostics_.empty()) reportLostChanges();
}

void Checker::checkTopLevel(const ast::Stmt& statement) {
  Nodes out;
  std::visit([&](const auto& node) { check(node, statement.span, out); }, statement.node);
  topLevel_.append_range(out);
}

void Checker::checkUnused(const ast::Script& script) {
  for (const ast::TypeAlias& alias : script.types) resolveTypeName(alias.name.text, alias.name.span);
  for (const ast::Function& function : script.functions) {
    if (!used_.contains(&function)) checkUnused(function);
    if (function.kind == ast::Function::Kind::Fn) checkDefaults(function);
  }
}

void Checker::declareTypes(const Module& module) {
  for (const ast::TypeAlias& alias : module.script.types) {
    const auto [first, isNew] = aliases_.emplace(alias.name.text, Alias{.declaration = &alias});
    if (isNew) continue;
    report(alias.name.span, "the type " + code(alias.name.text) + " is declared twice")
        .label(first->second.declaration->name.span, "first declared here");
  }
}

void Checker::declare(const ast::Function& function) {
  const ast::Identifier& name = function.name;
  if (const auto [first, isNew] = functions_.emplace(name.text, &function); !isNew) {
    report(name.span, code(name.text) + " is declared twice").label(first->second->name.span, "first declared here");
  }
  if (function.kind == ast::Function::Kind::Extern) {
    declareForeign(function);
    // What an imported file declares need not be installed, unless it is used.
    if (!isImported(function.span)) addressOfForeign(function);
  }
  const std::vector<std::string> allowed = annotationsAllowedOn(function.kind);
  for (const ast::Annotation& annotation : function.annotations) {
    const std::string written = code("@" + annotation.name.text);
    if (!std::ranges::contains(allowed, annotation.name.text)) {
      report(annotation.name.span, written + " does not apply to " + code(name.text))
          .suggest(annotation.name.text, allowed);
    } else if (&annotation != findAnnotation(function, annotation.name.text)) {
      report(annotation.name.span, written + " is given twice");
    }
  }
  for (const ast::Parameter& parameter : function.parameters) {
    if (parameter.isMutable && (&parameter != &function.parameters.front() || parameter.defaultValue)) {
      report(parameter.name.span, "only a function's first parameter can be `var`, and it has no default");
    }
  }
}

// Parameters of unknown type are given the error type, which still lets mistakes in names and the like show.
void Checker::checkUnused(const ast::Function& function) {
  if (function.kind == ast::Function::Kind::Extern) return;
  if (function.kind != ast::Function::Kind::Fn) {
    const std::size_t count = function.kind == ast::Function::Kind::Mapper ? 1 : 2;
    checkBlock(function, types::error(), std::vector<Type>(count, types::error()), function.name.span);
    return;
  }
  const Signature& signature = signatureOf(function);
  Match match{.signature = &signature};
  for (const ast::Identifier& parameter : function.typeParameters) match.typeArguments[parameter.text] = types::error();
  Nodes values;
  for (const Type declared : signature.parameters) {
    const bool isKnown = declared != nullptr && !declared->is(Kind::Each);
    values.push_back(at(function.span).zero(isKnown ? substitute(declared, match.typeArguments) : types::error()));
  }
  const std::size_t errorsBefore = diagnostics_.size();
  callInstance(match, values, function.name.span);
  if (!tableFunctions_.contains(&function)) return;
  // It can only be inlined.
  diagnostics_.all().resize(errorsBefore);
  match.arguments.resize(values.size());
  withoutRunning([&] { callInline(match, values, function.name.span); });
}

void Checker::withoutRunning(const std::function<void()>& check) {
  const std::size_t tablesBefore = plan_.tables.size();
  const std::size_t sinksBefore = plan_.sinks.size();
  check();
  while (plan_.tables.size() > tablesBefore) plan_.tables.pop_back();
  while (plan_.sinks.size() > sinksBefore) plan_.sinks.pop_back();
}

void Checker::checkDefaults(const ast::Function& function) {
  const Signature& signature = signatureOf(function);
  const Temporarily declaration(frame_, frameFor(function, function.span));
  for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
    const ast::Parameter& parameter = function.parameters[i];
    const Type declared = signature.parameters[i];
    if (!parameter.defaultValue || declared == nullptr || declared->contains(Kind::Parameter)) continue;
    require(checkValue(*parameter.defaultValue), declared,
            code(parameter.name.text) + " of " + code(function.name.text));
  }
}

Diagnostic& Checker::report(Span span, std::string message) {
  return diagnostics_.error(frame_.site.value_or(span), std::move(message));
}

Node* Checker::refuse(Span span, std::string message, std::string hint) {
  Diagnostic& diagnostic = report(span, std::move(message));
  if (!hint.empty()) diagnostic.hint(std::move(hint));
  return at(span).error();
}

Node* Checker::require(Node* value, Type to, const std::string& what) {
  value = beside(program_, value, to);
  if (converts(value->type, to)) return convert(program_, value, to, what);
  return refuse(value->span, what + " must be " + code(to) + ", but this is " + code(value->type),
                conversionHint(value->type, to));
}

}  // namespace millrace::check
