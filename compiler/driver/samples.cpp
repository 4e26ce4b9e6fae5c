#include "compiler/driver/samples.h"

#include <algorithm>

#include "runtime/exec/run_job.h"

namespace millrace {

bool needsSurvey(const rt::Guess& guess) {
  return !guess.isFinal && !std::ranges::all_of(guess.row.fields(), &rt::ColumnGuess::isInformed);
}

std::size_t Samples::sample(const rt::Options& arguments) {
  const auto known = std::ranges::find(inputs_, arguments, &Input::arguments);
  if (known != inputs_.end()) return known - inputs_.begin();
  Input input{.arguments = arguments, .options = rt::ReadOptions::from(arguments)};
  rt::Staging nothingWritten;
  pipes_.startOver(/*isPeeking=*/true);
  input.files = std::make_shared<rt::InputFiles>(
      input.options.source, rt::InputOptions{.missingOk = input.options.missingOk}, nothingWritten, pipes_);
  input.guess = rt::sampleColumns(input.files, input.options);
  inputs_.push_back(std::move(input));
  const std::size_t number = inputs_.size() - 1;
  if (needsSurvey(guess(number)) && canSurvey(number)) survey(number);
  return number;
}

bool Samples::canSurvey(std::size_t number) const {
  return !isForCluster_ || rt::canSurveyForCluster(*inputs_[number].files);
}

void Samples::survey(std::size_t number) {
  Input& input = inputs_[number];
  rt::runWithThreads(threads_, [&] { input.guess = rt::surveyColumns(input.files, input.options); });
}

}  // namespace millrace
