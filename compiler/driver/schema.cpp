#include "compiler/driver/schema.h"

#include "runtime/exec/notes.h"
#include "runtime/exec/run_job.h"

namespace millrace {

std::pair<std::string, std::string> describeSchema(const rt::Options& arguments) {
  const rt::ReadOptions options = rt::ReadOptions::from(arguments);
  rt::Staging nothingWritten;
  rt::Pipes pipes("");
  const auto files =
      std::make_shared<rt::InputFiles>(options.source, rt::InputOptions{.readRepeatedly = true}, nothingWritten, pipes);
  rt::Guess guess;
  rt::Notes notes;
  rt::runWithThreads(std::nullopt, [&] { guess = rt::surveyColumns(files, options, &notes); });
  if (!guess.fault.empty()) throw rt::JobError(guess.fault);

  const rt::Shape row = options.apply(guess.row.rowShape());

  std::string text = "columns=(\n";
  for (const rt::Shape& column : row.parts) {
    text += "    " + rt::spellLabel(column.name) + ": " + rt::spell(column) + ",\n";
    notes.addForGuess(column);
  }
  return {text + ")\n", notes.spell()};
}

}  // namespace millrace
