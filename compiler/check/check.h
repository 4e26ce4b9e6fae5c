#pragma once

#include <deque>
#include <optional>
#include <string>

#include "compiler/check/declared.h"
#include "compiler/check/library.h"
#include "compiler/check/mentions.h"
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
  bool isImported = false;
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

/// How a script is checked, where that is not as a whole job.
struct Setting {
  /// At the prompt: what came before, in the same program and plan.
  const Declared* earlier = nullptr;
  /// Whether a top-level statement that is a value prints it.
  bool echoes = false;
  /// Whether its command line is that of `mrc submit`.
  bool isSubmitted = false;
  /// This one runs in place of the script's statements. The program must list the script's parameters already.
  const ast::Test* test = nullptr;
  /// If set, it is filled for an editor.
  Mentions* mentions = nullptr;
};

/// Resolves and types the last of `modules`, each of which comes after those that it imports. It fills `program` and
/// `plan`, which mean nothing if an error was added. At the prompt, it gives what is declared afterwards.
Declared checkScript(const std::deque<Module>& modules, const Setting& setting, Library& library, ColumnFinder& finder,
                     tree::Program& program, plan::Plan& plan, Diagnostics& diagnostics);

}  // namespace millrace::check
