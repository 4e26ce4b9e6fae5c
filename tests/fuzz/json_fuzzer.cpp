// JSON and JSON Lines with Extended JSON, and what the parsers that `parse_json` generates are made of.

#include "runtime/json/failure.h"
#include "runtime/json/tokens.h"
#include "runtime/values/text_builder.h"
#include "tests/fuzz/tables.h"

namespace millrace::fuzz {
namespace {

void readValue(rt::Str text) {
  rt::Task task;
  const std::int64_t start = rt::rt_json_spaces(text, 0);
  const bool isValid = rt::rt_json_skip(text, start) == text.size;
  require(isValid != rt::json::syntaxFault(text).has_value(), "just the texts that cannot be passed over have a fault");
  if (isValid) std::ignore = rt::json::valueFault(text, start, "anything");
  for (std::int64_t at = 0; at < text.size; ++at) {
    rt::Str contents = rt::emptyText();
    if (text.data[at] == '"' && rt::rt_json_string(task, contents, text, at) >= 0) checked(contents);
  }
}

}  // namespace

void tryInput(std::string_view input) {
  Choices choices(input);
  TableFile file{.bytes = input};
  file.options["format"] = {choices.among({"jsonl", "json"})};
  file.options["date_format"] = {choices.among({"", "", "%d/%m/%Y"})};
  file.options["encoding"] = {choices.among({"", "", "latin1"})};
  readTable(file, choices);
  if (isUtf8(input)) readValue(Padded(input).str());
}

}  // namespace millrace::fuzz
