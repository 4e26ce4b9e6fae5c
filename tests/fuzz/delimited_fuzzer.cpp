// CSV, TSV, lines and the rows of ODPS tables, with the guessing of their dialect and columns.

#include "tests/fuzz/tables.h"

namespace millrace::fuzz {

void tryInput(std::string_view input) {
  Choices choices(input);
  TableFile file{.bytes = input};
  const std::string format = choices.among({"csv", "csv", "csv", "tsv", "odps", "lines"});
  file.options[format == "lines" ? "lines" : "format"] = {format == "lines" ? "1" : format};
  if (format == "odps") {
    file.schema = input.substr(0, input.find('\n'));
    file.bytes.remove_prefix(std::min(file.schema->size() + 1, input.size()));
  }
  file.options["sep"] = {choices.among({"", "", ",", ";", " "})};
  file.options["quote"] = {choices.among({"\"", "\"", "'", ""})};
  file.options["header"] = {choices.among({"1", "1", "0"})};
  file.options["skip"] = {choices.among({"0", "0", "0", "2"})};
  if (choices.below(3) == 2) file.options["null"] = {"NA", "0"};
  file.options["decimal_mark"] = {choices.among({"", "", ",", "."})};
  file.options["date_format"] = {choices.among({"", "", "%d/%m/%Y", "%y%m%d %H:%M"})};
  // Any encoding makes a stream of it, which is cut into morsels in another way.
  file.options["encoding"] = {choices.among({"", "", "", "latin1", "utf-16le"})};
  readTable(file, choices);
}

}  // namespace millrace::fuzz
