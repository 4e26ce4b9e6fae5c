#pragma once

#include <map>
#include <set>
#include <string>

#include "compiler/check/scope.h"

namespace millrace::check {

struct Module;

/// What the checker knows of a variable.
struct Facts {
  const tree::Function* owner = nullptr;
  int region = 0;
  bool isSnapshot = false;
  bool comesFromTable = false;
  /// Its value, if that is made of literals and cannot change.
  const tree::Node* constant = nullptr;
  /// For a `var` that starts as a copy of a part of another: its uses, to tell whether changes to it are lost.
  bool isCopy = false;
  std::vector<const tree::Node*> reads;
  std::optional<Span> lastChange;
  std::uint32_t changeVisibleFrom = 0;
};

/// A parameter or a `let` that is checked only once it is used.
struct Imported {
  Span name;
  const ast::Stmt* statement;
};

/// What the entries at the prompt have declared so far. A later one may declare any name again.
struct Declared {
  std::map<const SourceFile*, const Module*> modules;
  Scope globals;
  std::map<const tree::Variable*, Facts> facts;
  std::map<std::string, const ast::Function*, std::less<>> functions;
  std::map<std::string, const ast::TypeAlias*> types;
  std::map<std::string, Imported, std::less<>> imported;
  std::set<const ast::Stmt*> checkedImports;
};

}  // namespace millrace::check
