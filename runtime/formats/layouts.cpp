#include "runtime/formats/layouts.h"

#include <numeric>
#include <ranges>

#include "runtime/formats/csv_start.h"
#include "runtime/formats/text_input.h"
#include "runtime/json/tokens.h"
#include "runtime/storage/partition_path.h"

namespace millrace::rt {

namespace {

std::unique_ptr<RecordReader> readerBelow(std::int64_t lines, Input& input, const FileRead& file) {
  auto reader = std::make_unique<RecordReader>(input, file.name);
  reader->startText();
  reader->skipLines(lines);
  return reader;
}

/// Empty at the end of the input.
std::vector<std::string> readHeader(RecordReader& reader, const Dialect& dialect) {
  const FieldsView* header = reader.nextRow(dialect);
  if (header == nullptr) return {};
  if (reader.width() > kMaxHeaderFields) {
    throw JobError(reader.describeRow() + ": the header has " + std::to_string(reader.width()) +
                   " columns, and the limit is " + std::to_string(kMaxHeaderFields));
  }
  std::vector<std::string> names;
  for (std::uint32_t field = 0; field < reader.width(); ++field) names.emplace_back(rt_field(*header, 0, field).view());
  return names;
}

std::vector<std::uint32_t> inOrder(const FileRead& file) {
  std::vector<std::uint32_t> positions(file.stored.size());
  std::ranges::iota(positions, 0U);
  return positions;
}

void place(RowLayout& layout, const Reading& reading, const FileRead& file,
           const std::vector<std::uint32_t>& positions) {
  layout.width = static_cast<std::uint32_t>(layout.names.size());
  layout.dialect.skipsBadRows = reading.options.skipsBadRows;
  for (std::size_t i = 0; i < file.stored.size(); ++i) {
    if (file.stored[i].slot == FileRead::kNoSlot) continue;
    layout.usedFields.push_back(positions[i]);
    layout.columns.push_back(file.stored[i]);
    layout.nullSpellings.push_back(file.stored[i].shape->isOptional ? reading.options.nullSpellings
                                                                    : std::vector<std::string>());
  }
}

Opening openCsvAt(const CsvStart& start, Input& input, const Reading& reading, FileRead& file) {
  const ReadOptions& options = reading.options;
  Opening opening{.layout = {.dialect = {.separator = start.separator, .quote = options.quote},
                             .hasHeader = options.hasHeader,
                             .isGuessed = reading.isGuessed()},
                  .reader = readerBelow(start.linesAbove, input, file)};
  RowLayout& layout = opening.layout;
  if (options.hasHeader) layout.names = readHeader(*opening.reader, layout.dialect);
  // Where a header is wanted and none is found, there are no rows either.
  const Binding positions = layout.names.empty() ? inOrder(file) : reading.bind(file, layout.names);
  if (!positions)
    throw JobError(opening.reader->describeRow() + ": " + positions.error() +
                   separatorHint(layout.names.front(), start.separator));
  if (layout.names.empty()) layout.names = file.storedNames();
  if (layout.names.empty()) throw JobError(printable(file.name) + ": at least one column must come from the file");
  place(layout, reading, file, *positions);
  if (!start.titlePlace.empty()) file.notes.push_back(start.titlePlace + ": skipped a title above the header");
  layout.hasSpacedSeparators = options.hasHeader && layout.width > 1 &&
                               std::ranges::all_of(layout.names | std::views::drop(1), [](const std::string& name) {
                                 return name.size() > 1 && name[0] == ' ' && name[1] != ' ';
                               });
  return opening;
}

/// Reading rows twice is left to files that are likely to need it.
void checkFirstRows(Input& input, const Reading& reading, FileRead& file, const Opening& opening) {
  const char separator = opening.layout.dialect.separator;
  if (separator != ';' && (file.number != 0 || reading.files->hasPipes())) return;
  const std::vector<FirstRow> rows =
      firstRows(input, file, reading.options, {.separator = separator, .linesAbove = opening.reader->nextLine() - 1});
  if (!reading.options.spellings.decimalMark && separator != ',') refuseGroupedPoints(rows, opening.layout);
  if (reading.options.hasHeader && startsWithUnits(rows))
    file.notes.push_back(rows[0].place + " looks like units or a second header, and is read as a row");
}

Opening openCsv(Input& input, const Reading& reading, FileRead& file) {
  const ReadOptions& options = reading.options;
  const CsvStart expected = expectedStart(options, file.format);
  requireUsableSeparator(expected.separator, options.quote);
  if (!options.hasHeader) {
    const auto fits = [&](std::span<const std::string> row) { return row.size() == file.stored.size(); };
    const bool isKnown = options.separator || (file.stored.size() == 1 && !reading.isGuessed());
    return openCsvAt(isKnown ? expected : findStart(input, file, options, fits).value_or(expected), input, reading,
                     file);
  }
  try {
    return openCsvAt(expected, input, reading, file);
  } catch (const JobError&) {
    const auto fits = [&](std::span<const std::string> header) { return reading.bind(file, header).has_value(); };
    const std::optional<CsvStart> found = findStart(input, file, options, fits);
    // Failing that, the message is about the row that looks most like the header.
    return openCsvAt(found ? *found : guessStart(input, file, options), input, reading, file);
  }
}

Opening openOdps(Input& input, const Reading& reading, FileRead& file) {
  Opening opening{.layout = {.dialect = {.separator = reading.options.separator.value_or(','),
                                         .quote = reading.options.quote,
                                         .keepsBlankRows = true},
                             .hasSchema = true},
                  .reader = readerBelow(reading.options.skip, input, file)};
  for (const Shape& column : odpsSchemaOf(*reading.files, file.number).columns)
    opening.layout.names.push_back(column.name);
  const Binding positions = reading.bind(file, opening.layout.names);
  if (!positions) throw JobError(printable(file.name) + ": " + positions.error());
  place(opening.layout, reading, file, *positions);
  return opening;
}

Opening openLines(Input& input, const Reading& reading, const FileRead& file) {
  Opening opening{.layout = {.dialect = {.allowsLoneReturns = true, .keepsBlankRows = true}, .names = {"line"}},
                  .reader = readerBelow(reading.options.skip, input, file)};
  place(opening.layout, reading, file, {0});
  return opening;
}

/// Gives the rest of the line that the next token is on, or nothing at the end.
std::string_view skipSpaces(RecordReader& reader, std::size_t mostBytes) {
  while (true) {
    const std::string_view line = reader.peekLine(mostBytes);
    const std::size_t spaces = std::min(line.find_first_not_of(" \t\r"), line.size());
    const bool hasNewline = reader.position() + line.size() < reader.window().end();
    if (spaces == 0 && (!line.empty() || !hasNewline)) return line;
    reader.skipBytes(spaces + (spaces == line.size() && hasNewline ? 1 : 0));
  }
}

/// Whether the first line of a file shows that its objects are not one to a line.
bool isNotOneRecord(std::string_view line) {
  const Str text = borrowed(line.substr(0, line.find_last_not_of(" \t\r") + 1));
  const std::int64_t next = rt_json_skip(text, 0);
  return std::string_view("{[,:").contains(text.view().back()) || rt_json_is(text, next, '{') ||
         rt_json_is(text, next, ',');
}

/// Whether a line starts as only an array of records or an indented record does.
bool opensDocument(std::string_view line) {
  const std::size_t second = line.find_first_not_of(" \t\r", 1);
  if (second == std::string_view::npos) return line.starts_with('[') || line.starts_with('{');
  return line.starts_with('[') && (line[second] == '{' || line[second] == ']');
}

Opening openJson(Input& input, const Reading& reading, const FileRead& file) {
  constexpr std::size_t kLongLine = std::size_t{1} << 20;
  Opening opening{.layout = {.dialect = {.allowsLoneReturns = true}},
                  .reader = readerBelow(reading.options.skip, input, file)};
  RecordReader& reader = *opening.reader;
  if (skipSpaces(reader, 1).empty()) return opening;
  // A first line of JSON Lines may be a bad one, such as `[INFO] start` or a record that was cut short.
  const bool mayBeBadLine = file.format == Format::JsonLines && reading.options.skipsBadRows;
  if (mayBeBadLine && !opensDocument(reader.peekLine(kLongLine))) return opening;
  opening.layout.isArray = reader.peekLine(1).starts_with('[');
  if (opening.layout.isArray) {
    reader.skipBytes(1);
    if (skipSpaces(reader, 1).empty())
      throw JobError(reader.describeRow() + ": the array is never closed, so the file has been cut short");
  } else if (reading.options.format.format != Format::Json) {
    const std::string_view line = reader.peekLine(kLongLine);
    if (line.size() >= kLongLine ? file.format == Format::JsonLines : !isNotOneRecord(line)) return opening;
  }
  opening.layout.dialect.framing = Framing::JsonObjects;
  return opening;
}

}  // namespace

OdpsSchema odpsSchemaOf(const InputFiles& files, std::size_t file) {
  const std::string path = printable((tableFolderOf(files.path(file)) / kSchemaFileName).native());
  if (files.schema(file) == nullptr)
    throw JobError(printable(inputName(files.path(file))) + " is not in an ODPS table: there is no " + path);
  return OdpsSchema::parse(*files.schema(file), path);
}

Opening openRows(Input& input, const Reading& reading, FileRead& file) {
  if (file.format == Format::Lines) return openLines(input, reading, file);
  if (file.format == Format::Odps) return openOdps(input, reading, file);
  if (isJson(file.format)) return openJson(input, reading, file);
  if (file.format == Format::Bson)
    return {.layout = {.dialect = {.framing = Framing::BsonDocuments}},
            .reader = std::make_unique<RecordReader>(input, file.name)};
  Opening opening = openCsv(input, reading, file);
  checkFirstRows(input, reading, file, opening);
  return opening;
}

std::vector<std::string> findColumnNames(const Reading& reading, std::size_t file) {
  const FileRead read = *reading.plan(file);
  const std::shared_ptr<RewindableInput> opened = openRewindable(reading, read);
  Input& input = *opened;
  const CsvStart start = guessStart(input, read, reading.options);
  const std::vector<std::string> first = readHeader(*readerBelow(start.linesAbove, input, read),
                                                    {.separator = start.separator, .quote = reading.options.quote});
  return usableNames(reading.options.hasHeader ? first : std::vector<std::string>(first.size()));
}

}  // namespace millrace::rt
