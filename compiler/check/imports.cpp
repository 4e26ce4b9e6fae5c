// What an imported file gives a script, besides its functions and types: its parameters, and those of its `let`s that
// the script turns out to use. Each of those is checked at its first use, and runs just before that statement.

#include <algorithm>

#include "compiler/check/checker.h"

namespace millrace::check {

using namespace tree;

namespace {

void addNames(const ast::Pattern& pattern, std::vector<const ast::Identifier*>& names) {
  if (pattern.parts.empty() && pattern.name.text != "_") names.push_back(&pattern.name);
  for (const ast::Pattern& part : pattern.parts) addNames(part, names);
}

std::vector<const ast::Identifier*> namesDeclaredBy(const ast::Stmt& statement) {
  std::vector<const ast::Identifier*> names;
  if (const auto* param = std::get_if<ast::Param>(&statement.node)) names.push_back(&param->name);
  if (const auto* let = std::get_if<ast::Let>(&statement.node)) addNames(let->pattern, names);
  return names;
}

bool isVar(const ast::Stmt& statement) {
  const auto* let = std::get_if<ast::Let>(&statement.node);
  return let != nullptr && let->isMutable;
}

bool isMadeOfLiterals(const ast::Expr& value, const Scope& constants) {
  if (const auto* name = std::get_if<ast::Name>(&value.node)) return constants.names.contains(name->text);
  const auto* list = std::get_if<ast::List>(&value.node);
  if (list == nullptr) return std::holds_alternative<ast::Literal>(value.node);
  return std::ranges::all_of(list->items, [&](const ast::ExprPtr& item) { return isMadeOfLiterals(*item, constants); });
}

}  // namespace

// A test sees its own script as an imported one.
bool Checker::isImported(Span span) const {
  const auto found = modulesByFile_.find(span.file);
  return found != modulesByFile_.end() && (found->second->isImported || setting_.test != nullptr);
}

const std::string& Checker::folderOf(Span span) const {
  const auto found = modulesByFile_.find(span.file);
  return (found == modulesByFile_.end() ? modules_.back() : *found->second).folder;
}

void Checker::declareImportedNames(const Module& module) {
  const bool isScript = !isImported(module.span);
  for (const ast::Stmt& statement : module.script.statements) {
    if (!isScript && isVar(statement)) continue;
    for (const ast::Identifier* name : namesDeclaredBy(statement)) {
      if (const auto first = imported_.find(name->text); first != imported_.end()) {
        report(name->span, code(name->text) + " is already declared").label(first->second.name, "first declared here");
      } else if (!isScript) {
        imported_.emplace(name->text, Imported{.name = name->span, .statement = &statement});
      }
    }
  }
}

void Checker::checkImportedAtOnce(const Module& module) {
  for (const ast::Stmt& statement : module.script.statements) {
    const auto* let = std::get_if<ast::Let>(&statement.node);
    // Steps look for constants by name, where they take the names of columns.
    const bool isConstant = let != nullptr && !let->isMutable && isMadeOfLiterals(*let->value, globals_);
    const bool isOption = std::holds_alternative<ast::Param>(statement.node) && setting_.test == nullptr;
    if (isConstant || isOption) checkImported(statement);
  }
}

void Checker::checkImported(const ast::Stmt& statement) {
  if (!checkedImports_.insert(&statement).second) return;
  const Temporarily outermost(frame_, Frame{.scope = &globals_, .function = program_.main});
  const Temporarily outsideLoops(loopDepth_, 0);
  // Its errors are kept apart, since those of the code that asked for it may be withdrawn.
  const Temporarily apart(diagnostics_.all(), {});
  checkTopLevel(statement);
  importErrors_.append_range(diagnostics_.all());
}

const Binding* Checker::lookUpValue(const Scope* scope, std::string_view name, Span use) {
  const Binding* binding = lookUp(scope, name);
  const auto imported = imported_.find(name);
  if (imported == imported_.end()) {
    // An imported file means the same in any script.
    return binding != nullptr && binding == lookUp(&globals_, name) && isImported(use) ? nullptr : binding;
  }
  if (binding != nullptr || frame_.site) return binding;
  if (isCheckingUnused_) return &unknownImport_;
  checkImported(*imported->second.statement);
  return lookUp(scope, name);
}

}  // namespace millrace::check
