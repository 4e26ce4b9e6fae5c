// Declaring names and finding them again, and who may change a variable.

#include <algorithm>
#include <limits>
#include <ranges>

#include "compiler/check/checker.h"
#include "compiler/tree/inspect.h"

namespace millrace::check {

using namespace tree;

Variable* Checker::declareVariable(const ast::Identifier& name, Type type, bool isMutable, Storage storage) {
  if (frame_.scope == &globals_) storage = Storage::Global;
  hasMutableGlobals_ = hasMutableGlobals_ || (isMutable && storage == Storage::Global);
  Variable* variable = at(name.span).variable(frame_.site ? "" : name.text, type, isMutable, storage);
  facts_[variable] = {.owner = frame_.function, .region = frame_.region};
  bind(name, variable);
  return variable;
}

void Checker::bind(const ast::Identifier& name, Binding binding) {
  const auto [earlier, isNew] = frame_.scope->names.emplace(name.text, std::move(binding));
  if (setting_.mentions != nullptr && !frame_.site) {
    declarations_[&earlier->second] = name.span;
    if (const auto* variable = std::get_if<Variable*>(&earlier->second))
      setting_.mentions->emplace_back(name.span, (*variable)->type, name.span);
    if (const auto* table = std::get_if<plan::Table*>(&earlier->second))
      setting_.mentions->emplace_back(name.span, types::of(Kind::Table, {(*table)->row}), name.span);
  }
  if (isNew || name.text == "_") return;
  Diagnostic& error = report(name.span, code(name.text) + " is already declared");
  if (const auto* variable = std::get_if<Variable*>(&earlier->second)) {
    error.label((*variable)->span, "first declared here");
    error.hint("to give it a new value, declare it with `var` and write " + code(name.text + " = …"));
  }
}

void Checker::bindValue(const ast::Identifier& name, Node* value, Nodes& out) {
  if (const auto* table = value->as<Define>()) {
    bind(name, table->table);
    out.push_back(value);
  } else if (const auto* read = value->as<Read>(); read != nullptr && !read->variable->isMutable) {
    bind(name, read->variable);
  } else {
    Variable* variable = declareVariable(name, value->type);
    facts_[variable].constant = constantOf(value);
    out.push_back(at(name.span).let(variable, value));
  }
}

const Binding* Checker::lookUp(const Scope* scope, std::string_view name) {
  for (; scope != nullptr; scope = scope->parent) {
    if (const auto found = scope->names.find(name); found != scope->names.end()) return &found->second;
  }
  return nullptr;
}

const Scope* Checker::scopeOfColumn(std::string_view name) const {
  for (const Scope* scope = frame_.scope; scope != nullptr; scope = scope->parent) {
    if (scope->row != nullptr && scope->row->type->fieldIndex(name)) return scope;
    if (scope->names.contains(name)) break;
  }
  return nullptr;
}

Node* Checker::check(const ast::Name& name, Span span) {
  if (const Scope* columns = scopeOfColumn(name.text)) {
    const Binding* outer = lookUpValue(columns->parent, name.text, span);
    if (outer != nullptr && std::holds_alternative<Variable*>(*outer)) {
      report(span, code(name.text) + " is both a column and a variable")
          .label(std::get<Variable*>(*outer)->span, "the variable is declared here")
          .hint("write " + code("row." + name.text) + " for the column, or rename the variable");
      return at(span).error();
    }
    return fieldOf(at(span).read(columns->row), {.text = name.text, .span = span}, span);
  }
  const Binding* binding = lookUpValue(frame_.scope, name.text, span);
  if (binding == nullptr) return unknownName(name.text, span);
  if (const auto declared = declarations_.find(binding); declared != declarations_.end() && !frame_.site)
    setting_.mentions->emplace_back(span, types::error(), declared->second);
  return std::visit(
      Overloaded{
          [&](Variable* variable) { return readVariable(variable, span); },
          [&](const Deferred& deferred) { return deferred.source; },
          [&](plan::Table* table) { return requireTopLevel(span) ? define(table, span) : at(span).error(); },
          [&](const TableVariable& table) { return readTable(table, span); },
          [&](const Callable&) {
            return refuse(span, code(name.text) + " is a function, which can be called or passed on");
          },
          [&](Type) { return refuse(span, code(name.text) + " is a type, not a value"); },
      },
      *binding);
}

Node* Checker::readVariable(Variable* variable, Span span) {
  const Make make = at(span);
  Facts& facts = facts_[variable];
  Node* read = make.read(variable);
  const bool isForeign = facts.owner != nullptr && facts.owner != frame_.function;
  if (facts.isCopy) facts.reads.push_back(read);
  if (facts.region != frame_.region && variable->storage == Storage::Global) facts.isCopy = false;
  const bool isSteady = variable->storage == Storage::Global && !variable->isMutable;
  if (!isForeign || isSteady || frame_.step == nullptr) return read;

  Variable*& snapshot = frame_.step->snapshots[variable];
  if (snapshot == nullptr) {
    snapshot = make.at(variable->span).variable(variable->name, variable->type, false, Storage::Global);
    facts_[snapshot] = {.isSnapshot = true, .comesFromTable = facts.comesFromTable, .constant = facts.constant};
    frame_.step->setup.push_back(make.let(snapshot, read));
  }
  return make.read(snapshot);
}

const Node* Checker::constantOf(const Node* value) const {
  if (const auto* read = value->as<Read>()) {
    const auto facts = facts_.find(read->variable);
    return facts == facts_.end() ? nullptr : facts->second.constant;
  }
  const auto isConstant = [&](const Node* item) { return constantOf(item) != nullptr; };
  const bool isList =
      value->is<MakeContainer>() && value->type->is(Kind::List) && std::ranges::all_of(value->operands, isConstant);
  return value->is<Constant>() || isList ? value : nullptr;
}

const Node* Checker::findResource(Node* code) const {
  const Node* found = nullptr;
  walkThroughCalls(code, [&](const Node& node) {
    const auto facts = node.is<Read>() ? facts_.find(node.as<Read>()->variable) : facts_.end();
    if (found == nullptr && facts != facts_.end() && facts->second.comesFromTable) found = &node;
  });
  return found;
}

void Checker::noteOrigin(const Variable* variable, Node* value) {
  if (frame_.function != program_.main || plan_.sinks.empty()) return;
  if (find(value, [](const Node& node) { return node.is<Run>(); }) != nullptr || findResource(value) != nullptr)
    facts_[variable].comesFromTable = true;
}

Node* Checker::unknownName(const std::string& name, Span span) {
  if (name == "script_dir") return at(span).string(folderOf(span));
  if (const ast::Expr* constant = library_.constant(name); constant != nullptr && (frame_.site || name[0] != '_')) {
    const Temporarily inLibrary(frame_, Frame{.site = at(span).span()});
    return check(*constant);
  }
  std::vector<std::string> known;
  Type columns = nullptr;
  for (const Scope* scope = frame_.scope; scope != nullptr; scope = scope->parent) {
    for (const auto& [each, binding] : scope->names) known.push_back(each);
    if (scope->row != nullptr) known.append_range((columns = scope->row->type)->names);
  }
  known.append_range(std::views::keys(imported_));
  Diagnostic& error = report(span, "unknown name " + code(name)).suggest(name, known);
  static const std::map<std::string, std::string> kFromPython{{"None", "null"}, {"True", "true"}, {"False", "false"}};
  if (kFromPython.contains(name)) {
    error.hint("write " + code(kFromPython.at(name)));
  } else if (columns != nullptr) {
    error.hint("the columns are " + code(columns));
    if (types::hasOpenColumns(columns)) error.hint(kOpenColumnsHint);
  } else if (error.hints.empty() && (functions_.contains(name) || !library_.functions(name).empty())) {
    error.hint("the function " + code(name) + " can be called or passed as an argument, but not stored");
  } else if (error.hints.empty() && isImported(span)) {
    error.hint(setting_.test != nullptr
                   ? "a test sees the script's parameters and `let`s, and no `var`"
                   : "an imported file sees the parameters and `let`s of imported files, and no `var`");
  } else if (error.hints.empty() && frame_.region != 0) {
    error.hint("a function or block sees the top-level variables that are declared before it is used");
  }
  return at(span).error();
}

std::string Checker::nameOf(const Node* value) const { return frame_.site ? "an item" : code(value->span.text()); }

bool Checker::requireChangeable(Node* place) {
  if (place->isError()) return false;
  const Variable* root = rootOf(place);
  if (root == nullptr || (root->name.empty() && !root->isMutable)) {
    report(place->span, "only a `var`, or a part of one, can be changed")
        .hint("this is a value of its own, so the change would be lost");
    return false;
  }
  const Facts& facts = facts_[root];
  if (facts.isSnapshot || (facts.region != frame_.region && root->isMutable)) {
    report(place->span, "cannot change " + code(root->name) + " from here")
        .label(root->span, "declared here")
        .hint("blocks, functions and lambdas change nothing outside themselves; emit or return the value instead");
    return false;
  }
  if (!root->isMutable) {
    report(place->span, "cannot change " + code(root->name) + ", which is not a `var`")
        .label(root->span, "declared here")
        .hint("only a `var` can be changed; for a copy that can, write " + code("var changed = " + root->name));
    return false;
  }
  return true;
}

void Checker::noteChange(const Variable* variable, Span statement) {
  Facts& facts = facts_[variable];
  if (!facts.isCopy) return;
  std::erase_if(facts.reads, [&](const Node* read) { return read->span.begin >= statement.begin; });
  // In a loop, a read that is written before the change may run after it.
  const auto loop = std::ranges::upper_bound(frame_.loopStarts, variable->span.begin);
  facts.lastChange = statement;
  facts.changeVisibleFrom = loop == frame_.loopStarts.end() ? statement.begin : *loop;
}

void Checker::reportLostChanges() {
  for (const auto& [variable, facts] : facts_) {
    if (!facts.isCopy || !facts.lastChange) continue;
    const std::uint32_t visibleFrom = facts.changeVisibleFrom;
    if (std::ranges::any_of(facts.reads, [&](const Node* read) { return read->span.begin >= visibleFrom; })) continue;
    report(*facts.lastChange, "this changes " + code(variable->name) + ", a copy that is never read again")
        .label(variable->span, "assignment makes a copy")
        .hint("change the original in place, as in `lots[0].qty -= 1` or `d.setdefault(k, []).append(x)`");
  }
}

}  // namespace millrace::check
