#include "runtime/formats/row_errors.h"

#include <algorithm>
#include <utility>

#include "runtime/abi/error.h"
#include "runtime/columns/file_format.h"

namespace millrace::rt {
namespace {

std::string countFields(std::uint32_t count) { return std::to_string(count) + (count == 1 ? " field" : " fields"); }

}  // namespace

std::string_view withoutLineEnding(std::string_view row) { return row.substr(0, row.find_last_not_of("\r\n") + 1); }

RowProblem syntaxProblem(const InputWindow& window, const RecordFault& fault) {
  // What the window holds past the fault depends on how the file was split, and the message must not.
  const std::string_view sound = window.slice(fault.start, fault.position);
  const std::string row = showValue(withoutLineEnding(sound.substr(0, sound.find('\n'))));
  const auto problem = [&](const std::string& fact, std::string_view help) {
    return RowProblem{.position = fault.start,
                      .field = fault.field,
                      .message = fact + ", in the row that starts " + row + "\nhelp: " + std::string(help)};
  };
  switch (fault.kind) {
    case RecordFault::Kind::TextAfterQuote:
      return problem("there is text after the closing quote",
                     "double each quote inside a quoted field; if quotes are plain text in this file, pass quote=\"\"" +
                         separatorHint(window.slice(fault.position, fault.position + 1), '\n'));
    case RecordFault::Kind::UnclosedQuote:
      return problem("the quote is never closed", "if quotes are plain text in this file, pass quote=\"\"");
    case RecordFault::Kind::TooLong:
      return problem("the limit of " + std::to_string(kMaxRecordBytes >> 20) + " MiB for a row is passed",
                     "look for an unclosed quote or brace, or line endings other than LF and CRLF");
    case RecordFault::Kind::LoneReturn: return loneReturnProblem(fault.start, fault.field);
    case RecordFault::Kind::ImpossibleSize:
      return {.position = fault.start, .message = "this is not BSON, or is damaged: no document has that size"};
  }
  std::unreachable();
}

RowProblem widthProblem(std::uint32_t position, std::string_view row, std::uint32_t fields, const RowLayout& layout) {
  std::string standard = layout.isGuessed ? "the first row" : "`columns=`";
  if (layout.hasHeader) standard = "the header";
  if (layout.hasSchema) standard = "`__schema__`";
  std::string message = "the row has " + countFields(fields) + ", but " + standard + " has " +
                        std::to_string(layout.width) + ": " + showValue(withoutLineEnding(row));
  if (fields > layout.width) message += "\nhelp: a field that holds the separator must be in quotes";
  if (fields > layout.width && layout.isGuessed && layout.hasHeader)
    message += "\nhelp: if there are lines above the header, pass over them with `skip=`";
  if (fields == 1) message += separatorHint(row, layout.dialect.separator);
  // The first field that is missing, or the first too many.
  return {.position = position, .field = std::min(fields, layout.width), .message = std::move(message)};
}

RowProblem encodingProblem(std::uint32_t position, std::uint32_t field, std::string_view value) {
  return {.position = position,
          .field = field,
          .message = "invalid UTF-8 in " + showValue(withoutLineEnding(value)) + std::string(kEncodingHelp)};
}

RowProblem loneReturnProblem(std::uint32_t position, std::optional<std::uint32_t> field) {
  return {.position = position,
          .field = field,
          .message =
              "there is a carriage return with no line feed after it\n"
              "help: lines must end in LF or CRLF; `tr '\\r' '\\n'` converts a file whose lines end in CR"};
}

std::string describeLine(std::string_view inputName, std::int64_t line) {
  return printable(inputName) + ", line " + std::to_string(line);
}

void raiseProblem(const RowProblem& problem, const std::string& place, const RowLayout& layout) {
  std::string column;
  if (problem.field && !layout.dialect.isLines()) {
    column = ", column " + std::to_string(*problem.field + 1);
    if (*problem.field < layout.names.size()) column += " (" + showValue(layout.names[*problem.field]) + ")";
  }
  throw JobError(place + column + ": " + problem.message);
}

std::string separatorHint(std::string_view row, char separator) {
  const auto uses = [&](char candidate) { return candidate == separator ? 0 : std::ranges::count(row, candidate); };
  const char likeliest = std::ranges::max(kUsualSeparators, {}, uses);
  if (uses(likeliest) == 0) return "";
  const std::string shown = showValue({&likeliest, 1});
  return "\nhelp: if the file's separator is " + shown + ", pass sep=" + shown;
}

}  // namespace millrace::rt
