// BSON, as a dump or a collection gives it.

#include "runtime/formats/bson.h"
#include "runtime/json/failure.h"
#include "runtime/values/text_builder.h"
#include "tests/fuzz/tables.h"

namespace millrace::fuzz {
namespace {

void transcribe(std::string_view document) {
  rt::Task task;
  rt::Str json = rt::emptyText();
  try {
    rt::appendBsonAsJson(task, json, Padded(document).str().view());
  } catch (const rt::JobError&) {
    return;
  }
  require(!isUtf8(json.view()) || !rt::json::syntaxFault(json), "a document becomes valid JSON");
}

}  // namespace

void tryInput(std::string_view input) {
  Choices choices(input);
  TableFile file{.bytes = input};
  file.options["format"] = {"bson"};
  readTable(file, choices);
  transcribe(input);
}

}  // namespace millrace::fuzz
