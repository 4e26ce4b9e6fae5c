#pragma once

#include <expected>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/tree/tree.h"
#include "runtime/abi/options.h"
#include "runtime/exec/command_line.h"

namespace millrace {

/// The values of expressions that follow from parameters and constants, while the script is still being checked.
///
/// Literals and given parameters, and strings joined from them, are only looked up. Anything else is compiled and run,
/// with just the `let`s and functions that it depends on, so no operation has a second meaning here.
class Constants {
 public:
  using Value = rt::Options::Value;

  /// Why an expression has no value yet.
  struct Obstacle {
    Span span;
    std::string reason;
    /// The name of a required parameter that was not given, if that is the reason.
    std::string missingParam;
  };

  /// Unless `knowsParams`, those in `options` say nothing of what the job will be given.
  Constants(const tree::Program& program, const rt::JobOptions& options, bool knowsParams = true)
      : program_(program), options_(options), knowsParams_(knowsParams) {}

  /// Throws rt::JobError if computing one fails.
  [[nodiscard]] std::expected<rt::Options, Obstacle> evaluate(const tree::Options& expressions);
  /// The value, if that needs no compiling.
  [[nodiscard]] std::optional<Value> lookUp(const tree::Node* node);
  /// How each string of an option ends, if that needs no compiling. What comes before is shown as "*".
  [[nodiscard]] std::optional<Value> endings(const tree::Node* node);
  /// Whether two expressions are sure to be equal, even if their value is not known.
  [[nodiscard]] bool areEqual(const tree::Node* first, const tree::Node* second);

  /// What a variable was declared as. Null if it has no single `let` or `var`.
  [[nodiscard]] tree::Node* definitionOf(const tree::Variable* variable);

 private:
  class Slice;

  /// Null unless `node` reads a parameter that was given.
  [[nodiscard]] const rt::ParamValue* givenValue(const tree::Node& node) const;
  /// For the choice between a parameter and its default: whichever applies. Otherwise `node`.
  [[nodiscard]] const tree::Node* chosen(const tree::Node* node) const;
  /// What `node` stands for, past names and checks for null.
  [[nodiscard]] const tree::Node* resolve(const tree::Node* node);

  const tree::Program& program_;
  const rt::JobOptions& options_;
  bool knowsParams_;
  std::map<const tree::Variable*, tree::Node*> definitions_;
  std::size_t indexedNodes_ = 0;
  std::map<const tree::Node*, Value> computed_;
};

}  // namespace millrace
