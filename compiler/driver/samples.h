#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "compiler/driver/constants.h"
#include "runtime/exec/column_survey.h"
#include "runtime/storage/input_files.h"

namespace millrace {

/// Whether a sample has left a column empty, and so says nothing of its type.
[[nodiscard]] bool needsSurvey(const rt::Guess& guess);

/// What has been learnt of a script's inputs. It outlasts each attempt to compile and run the script.
class Samples {
 public:
  explicit Samples(const rt::JobOptions& options, bool isForCluster = false)
      : pipes_(options.tempDir), threads_(options.threads), isForCluster_(isForCluster) {}

  /// The number of the guess for a `read`. Equal arguments share a guess. Files are surveyed if they need it.
  /// Throws rt::JobError.
  [[nodiscard]] std::size_t sample(const rt::Options& arguments);
  [[nodiscard]] bool canSurvey(std::size_t number) const;
  /// Reads all of that input, so that its guess becomes final.
  void survey(std::size_t number);

  [[nodiscard]] rt::Guess& guess(std::size_t number) { return inputs_[number].guess; }
  [[nodiscard]] const Constants::Value& patterns(std::size_t number) const { return inputs_[number].options.source; }
  /// As it is compiled.
  [[nodiscard]] rt::Shape row(std::size_t number) const {
    return inputs_[number].options.apply(inputs_[number].guess.row.rowShape());
  }
  /// They hold the bytes that were sampled, for the job to read again.
  [[nodiscard]] rt::Pipes& pipes() { return pipes_; }

 private:
  struct Input {
    rt::Options arguments;
    std::shared_ptr<rt::InputFiles> files;
    rt::ReadOptions options;
    rt::Guess guess;
  };

  rt::Pipes pipes_;
  std::optional<int> threads_;
  bool isForCluster_;
  std::deque<Input> inputs_;
};

}  // namespace millrace
