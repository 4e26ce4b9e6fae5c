#include "compiler/driver/glancer.h"

#include <algorithm>

#include "compiler/driver/samples.h"
#include "compiler/tree/make.h"
#include "compiler/tree/shapes.h"
#include "runtime/exec/column_survey.h"

namespace millrace {

Glancer::Columns Glancer::find(const check::ReadArguments& read) {
  ++unknownCount_;
  const Columns unknown{.row = types::error()};
  rt::Options arguments;
  for (const auto& [name, expression] : read.options) {
    const std::optional<Constants::Value> value = constants_.lookUp(expression);
    if (!value) return unknown;
    arguments[name] = *value;
  }
  try {
    const rt::ReadOptions options = rt::ReadOptions::from(arguments);
    rt::Staging nothingWritten;
    rt::Pipes pipes("");
    const auto files = std::make_shared<rt::InputFiles>(options.source, rt::InputOptions{}, nothingWritten, pipes);
    if (!files->totalBytes() || std::ranges::contains(options.source, "-")) return unknown;
    const rt::Guess guess = rt::sampleColumns(files, options);
    if (needsSurvey(guess)) return unknown;
    return {.row = types::typeOf(options.apply(guess.row.rowShape())), .guess = 0};
  } catch (const rt::JobError&) {
    return unknown;
  }
}

tree::Node* Glancer::declare(const plan::Table& table, std::size_t /*guess*/) {
  --unknownCount_;
  return tree::Make(program_, table.span).nothing();
}

}  // namespace millrace
