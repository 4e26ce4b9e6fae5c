#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "compiler/diagnostics/diagnostics.h"
#include "compiler/syntax/ast.h"

namespace millrace::check {

/// The standard library. The parser starts cold in every process, so a declaration is parsed only when it is used.
class Library {
 public:
  explicit Library(Diagnostics& diagnostics);

  /// The overloads of a function, in the order in which they are tried.
  [[nodiscard]] std::vector<const ast::Function*> functions(const std::string& name);
  /// The value of a constant, or null.
  [[nodiscard]] const ast::Expr* constant(const std::string& name);
  /// Every name, with or without the private ones, which start with `_`.
  [[nodiscard]] std::vector<std::string> names(bool withPrivate) const;
  /// The statement that declares a constant, or null.
  [[nodiscard]] const ast::Stmt* declarationOf(const std::string& name);
  [[nodiscard]] bool owns(Span span) const;

 private:
  struct Entry {
    std::vector<Span> unparsed;
    std::deque<ast::Script> parsed;
  };

  void index(const SourceFile& file);
  const std::deque<ast::Script>& declarations(const std::string& name);

  Diagnostics& diagnostics_;
  std::deque<SourceFile> files_;
  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace millrace::check
