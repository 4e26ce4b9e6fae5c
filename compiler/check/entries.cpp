// An entry at the prompt. It sees what earlier ones declared, and since a function is checked anew where it is called,
// the names in it mean what they do at the time of the call. A table keeps the functions and values that it was made
// with.

#include <ranges>

#include "compiler/check/checker.h"

namespace millrace::check {

using namespace tree;

void Checker::takeOverTypes(const Declared& earlier) {
  modulesByFile_.insert_range(earlier.modules);
  for (const auto& [name, alias] : earlier.types) aliases_.emplace(name, Alias{.declaration = alias});
}

void Checker::takeOverNames(const Declared& earlier) {
  earlierGlobals_.names = earlier.globals.names;
  for (const std::string& name : std::views::keys(imported_)) earlierGlobals_.names.erase(name);
  imported_.insert_range(earlier.imported);
  checkedImports_ = earlier.checkedImports;
  for (const auto& [variable, facts] : earlier.facts) {
    facts_[variable] = {.owner = program_.main, .comesFromTable = facts.comesFromTable, .constant = facts.constant};
    hasMutableGlobals_ = hasMutableGlobals_ || variable->isMutable;
  }
  for (const auto& [name, function] : earlier.functions) {
    if (functions_.emplace(name, function).second && function->kind == ast::Function::Kind::Extern)
      declareForeign(*function);
  }
}

Declared Checker::declared() const {
  Declared all{.modules = modulesByFile_,
               .globals = {.names = globals_.names},
               .functions = functions_,
               .imported = imported_,
               .checkedImports = checkedImports_};
  all.globals.names.insert_range(earlierGlobals_.names);
  for (const Binding& binding : std::views::values(all.globals.names)) {
    const auto* variable = std::get_if<Variable*>(&binding);
    if (const auto known = facts_.find(variable == nullptr ? nullptr : *variable); known != facts_.end())
      all.facts.insert(*known);
  }
  for (const auto& [name, alias] : aliases_) all.types[name] = alias.declaration;
  return all;
}

Node* Checker::echo(Node* value) {
  const Make make = at(value->span);
  return make.primitive("rt_print", types::unit(), {concatenate({quoted(value), make.string("\n")}, value->span)});
}

}  // namespace millrace::check
