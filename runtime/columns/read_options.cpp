#include "runtime/columns/read_options.h"

#include <algorithm>

#include "runtime/abi/error.h"
#include "runtime/storage/address.h"
#include "runtime/storage/encoding.h"

namespace millrace::rt {

namespace {

Spellings spellingsFrom(const Options& given) {
  Spellings spellings{.decimalMark = characterFrom(given.text("decimal_mark"), "decimal_mark")};
  if (const auto mark = spellings.decimalMark; mark && mark != '.' && mark != ',')
    throw JobError(R"(`decimal_mark` must be "." or ",", not )" + showValue({&*mark, 1}));
  if (const std::string format = given.text("date_format"); !format.empty()) spellings.useDateFormat(format);
  return spellings;
}

bool skipsBadRows(const Options& given) {
  const std::string action = given.text("on_error", "fail");
  if (action != "fail" && action != "skip")
    throw JobError(R"(`on_error` must be "fail" or "skip", not )" + showValue(action));
  if (action == "fail" && !given.text("rejects").empty())
    throw JobError("`rejects=` keeps the rows that are skipped, but none would be\nhelp: pass on_error=\"skip\" too");
  return action == "skip";
}

}  // namespace

ReadOptions ReadOptions::from(const Options& given) {
  ReadOptions options{.source = given.list("source"),
                      .missingOk = given.flag("missing_ok", false),
                      .format = formatNamed(given.text("format")),
                      .separator = characterFrom(given.text("sep"), "sep"),
                      .quote = characterFrom(given.text("quote", "\""), "quote"),
                      .hasHeader = given.flag("header", true),
                      .skip = given.number("skip", 0),
                      .nullSpellings = given.list("null"),
                      .spellings = spellingsFrom(given),
                      .dateFormat = given.text("date_format"),
                      .encoding = given.text("encoding"),
                      .skipsBadRows = rt::skipsBadRows(given),
                      .rejects = withoutFileScheme(given.text("rejects")),
                      .fileColumn = given.text("file_column"),
                      .jsonText = given.list("json_text")};
  for (std::string& source : options.source) source = withoutFileScheme(source);
  if (given.flag("lines", false)) options.format.format = Format::Lines;
  if (options.skip < 0) throw JobError("`skip` cannot be negative");
  requireUsableSeparator(options.separator.value_or(separatorOf(options.format.format)), options.quote);
  if (!options.encoding.empty()) requireEncoding(options.encoding);
  return options;
}

Shape ReadOptions::apply(Shape row) const {
  for (Shape& column : row.parts) {
    if (std::ranges::contains(jsonText, column.name))
      column = {.isOptional = true, .text = Shape::Text::Json, .name = column.name};
  }
  return row;
}

}  // namespace millrace::rt
