#pragma once

#include <deque>
#include <optional>
#include <string>

#include "compiler/check/library.h"
#include "compiler/diagnostics/diagnostics.h"
#include "compiler/plan/plan.h"
#include "compiler/syntax/ast.h"
#include "compiler/tree/tree.h"

namespace millrace::check {

/// A script, or a file that it imports.
struct Module {
  /// All of its text.
  Span span;
  ast::Script script;
  /// Its `script_dir`.
  std::string folder;
};

/// The checked arguments of a `read`, but for `columns`.
struct ReadArguments {
  Span span;
  /// Those that were given. "source" is a list of strings.
  tree::Options options;
};

/// Knows the columns of a `read` that has no `columns=`. That takes files and a JIT, which the checker does without.
class ColumnFinder {
 public:
  struct Columns {
    /// Error, if one was reported.
    Type row;
    /// Which guess they come from; none if the script wrote them itself.
    std::optional<std::size_t> guess;
  };

  ColumnFinder() = default;
  ColumnFinder(const ColumnFinder&) = delete;
  ColumnFinder& operator=(const ColumnFinder&) = delete;
  virtual ~ColumnFinder() = default;

  virtual Columns find(const ReadArguments& read) = 0;
  /// The statement that tells the runtime what `table` was compiled for.
  virtual tree::Node* declare(const plan::Table& table, std::size_t guess) = 0;
};

/// Resolves and types the last of `modules`, each of which comes after those that it imports. It fills `program` and
/// `plan`, which mean nothing if an error was added.
void checkScript(const std::deque<Module>& modules, Library& library, ColumnFinder& finder, tree::Program& program,
                 plan::Plan& plan, Diagnostics& diagnostics);

}  // namespace millrace::check
