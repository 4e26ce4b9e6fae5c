#pragma once

#include <map>
#include <set>

#include "compiler/check/check.h"
#include "compiler/driver/constants.h"
#include "compiler/driver/samples.h"

namespace millrace {

/// Finds the columns of each `read` without `columns=`, for one pass of the checker.
class Guesser final : public check::ColumnFinder {
 public:
  Guesser(tree::Program& program, const plan::Plan& plan, Diagnostics& diagnostics, const rt::JobOptions& options,
          Samples& samples)
      : program_(program), plan_(plan), diagnostics_(diagnostics), samples_(samples), constants_(program, options) {}

  Columns find(const check::ReadArguments& read) override;
  tree::Node* declare(const plan::Table& table, std::size_t guess) override;

  /// Tells each type error that involves a guessed column what decided its type. Gives the guesses that may be at fault
  /// themselves, since they have not seen all the input.
  std::set<std::size_t> explainErrors();

  /// Whether a loop may write the input of that guess, and then read it again.
  [[nodiscard]] bool mayBeRewritten(std::size_t guess);

  /// For the id of each guessed table, the number of its guess.
  [[nodiscard]] const std::map<std::int64_t, std::size_t>& guesses() const { return guesses_; }
  /// How many errors are of the data, and not of the script.
  [[nodiscard]] std::size_t dataErrorCount() const { return dataErrorCount_; }

 private:
  Columns findOrThrow(const check::ReadArguments& read);
  /// The last `write` so far that satisfies `matches`, or null.
  [[nodiscard]] const plan::Sink* findWrite(const std::function<bool(const plan::Sink&)>& matches) const;
  Columns columnsWritten(const plan::Sink& write, Span read);
  /// False if neither `code` nor the message names a guessed column of a type that the message names.
  bool explain(Diagnostic& error, std::string_view code, std::set<std::size_t>& doubtful);
  /// The script's text at `span`, and that of the variables that it reads.
  std::string textBehind(Span span);

  tree::Program& program_;
  const plan::Plan& plan_;
  Diagnostics& diagnostics_;
  Samples& samples_;
  Constants constants_;
  std::map<std::int64_t, std::size_t> guesses_;
  std::size_t dataErrorCount_ = 0;
};

}  // namespace millrace
