#include "runtime/exec/old_rows.h"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "runtime/formats/csv_writer.h"
#include "runtime/formats/quote_state.h"
#include "runtime/formats/text_input.h"
#include "runtime/storage/encoding.h"
#include "runtime/storage/partition_path.h"
#include "runtime/storage/path_pattern.h"
#include "runtime/updates/difference.h"

namespace millrace::rt {
namespace {

using Kind = Shape::Kind;

/// Whether values that were guessed to be `found` could have been written as `wanted`.
bool fitsScalar(const Shape& found, const Shape& wanted, Format format) {
  if (format == Format::Parquet || format == Format::Odps)
    return found.kind == wanted.kind && (found.scale == wanted.scale || format == Format::Odps);
  // Text that is no decimal or container is refused when it is read.
  if (found.text == Shape::Text::Unseen || wanted.is(Kind::Decimal)) return true;
  if (isDelimited(format)) return wanted.isNested() || FieldTypes(found).fit(wanted);
  if (wanted.is(Kind::String)) return found.isTime() || found.takesOnlyStrings();
  return !wanted.isNested() && (FieldTypes(found).fit(wanted) || (wanted.is(Kind::Date) && format == Format::Bson));
}

/// `found`, with each part that fits made the same as in `wanted`.
Shape likened(Shape found, const Shape& wanted, Format format) {
  if (found.is(Kind::Record) && wanted.is(Kind::Record)) {
    for (Shape& part : found.parts) {
      const auto same = std::ranges::find(wanted.parts, part.name, &Shape::name);
      if (same != wanted.parts.end()) part = likened(part, *same, format);
    }
    std::ranges::stable_sort(
        found.parts, {}, [&](const Shape& part) { return std::ranges::find(wanted.parts, part.name, &Shape::name); });
    return found;
  }
  if (found.is(Kind::List) && (wanted.is(Kind::List) || wanted.is(Kind::Set))) {
    found.kind = wanted.kind;
    found.parts.front() = likened(found.parts.front(), wanted.parts.front(), format);
    return found;
  }
  const bool fits = found.isNested() ? wanted.isNested() : fitsScalar(found, wanted, format);
  return fits ? wanted : found;
}

std::vector<std::string> filesOf(const WriteOptions& options, const Staging& staging) {
  if (!options.isFolder()) {
    const std::shared_ptr<Input> file = openAsStaged(options.path, staging);
    return std::vector<std::string>(file != nullptr && file->size() != 0 ? 1 : 0, options.path);
  }
  if (!isFolder(options.path, staging)) return {};
  std::vector<std::string> files = expandPattern(options.path, staging);
  std::erase_if(files,
                [](const std::string& file) { return !isPartName(std::filesystem::path(file).filename().native()); });
  return files;
}

struct Ends {
  std::string start;
  char last = '\n';
  /// If not, an open quote would swallow more lines, or their newlines would not go with its carriage returns.
  bool takesMoreLines = true;
};

Ends endsOf(const WriteOptions& options, const Staging& staging, std::size_t startSize) {
  const auto open = [&] { return decompress(openAsStaged(options.path, staging), options.compression, options.path); };
  Ends ends;
  QuoteState quotes(isDelimited(options.format) ? std::optional('"') : std::nullopt, {options.separator});
  forEachPiece(*open(), [&](std::string_view bytes) {
    ends.start += bytes.substr(0, startSize - ends.start.size());
    ends.last = bytes.back();
    quotes.pass(bytes);
  });
  ends.takesMoreLines = !quotes.isInQuotes() && !hasOnlyReturns(*open(), options.path);
  return ends;
}

/// Whether rows that are added to the text would be read right.
bool startsAlike(std::string_view start, std::string_view header, const WriteOptions& options) {
  if (start.starts_with(kByteOrderMark)) start.remove_prefix(kByteOrderMark.size());
  if (options.format == Format::JsonLines) return start.starts_with("{\"");
  header.remove_suffix(1);
  return !options.hasHeader || start.substr(0, start.find_first_of("\r\n")) == header;
}

}  // namespace

ReadOptions optionsToRead(const WriteOptions& written, std::vector<std::string> source) {
  ReadOptions options{.source = std::move(source), .missingOk = true, .hasHeader = written.hasHeader};
  options.format = {.format = written.format, .compression = written.compression};
  options.spellings.isRewritten = isJson(written.format);
  if (written.format == Format::Odps) return options;
  options.separator = written.separator;
  if (!written.null.empty()) options.nullSpellings = {written.null};
  return options;
}

void requireSameColumns(Job& job, const ReadOptions& old, const Shape& row, const std::string& name, bool isWhole) {
  const auto files = std::make_shared<InputFiles>(old.source, InputOptions{}, job.staging, job.pipes);
  const Format format = old.format.format.value();
  const std::optional<Guess> guess = guessIfAnyRows(files, old, isWhole);
  if (!guess) return;
  Shape found = guess->row.rowShape();
  if (!old.hasHeader && isDelimited(format) && format != Format::Odps) {
    const auto isUnnamed = [&](const Shape& column) { return guess->row.find(column.name) == nullptr; };
    for (auto [column, wanted] : std::views::zip(found.parts, row.parts | std::views::filter(isUnnamed)))
      column.name = wanted.name;
  }
  if (format == Format::Bson && !std::ranges::contains(row.parts, "_id", &Shape::name))
    std::erase_if(found.parts, [](const Shape& column) { return column.name == "_id"; });
  // A partition's column is in the path, which is text whatever the files are.
  const std::vector<PartitionValue> inPath = partitionOf(files->path(0));
  for (Shape& column : found.parts) {
    const auto wanted = std::ranges::find(row.parts, column.name, &Shape::name);
    if (wanted != row.parts.end())
      column = likened(column, *wanted,
                       std::ranges::contains(inPath, column.name, &PartitionValue::key) ? Format::Csv : format);
  }
  std::erase_if(found.parts, [&](const Shape& column) {
    return std::ranges::contains(inPath, column.name, &PartitionValue::key) &&
           !std::ranges::contains(row.parts, column.name, &Shape::name);
  });
  if (const std::string difference = differenceOf(spellEach(found), spellEach(row)); !difference.empty())
    refuseChange(name, "columns", difference);
}

ReadOptions findOldRows(Job& job, const WriteOptions& options, const Shape& row, Options& given) {
  ReadOptions old = optionsToRead(options, filesOf(options, job.staging));
  if (old.source.empty() && !options.isFolder()) return old;
  bool stays = options.mode == WriteMode::Append && options.isFolder();
  if (options.mode == WriteMode::Append && !options.isFolder() && options.format != Format::Parquet &&
      options.format != Format::Json) {
    const std::string header =
        csvRow(std::vector(std::from_range, row.parts | std::views::transform(&Shape::name)), options.separator);
    const Ends ends = endsOf(options, job.staging, header.size() + 4);
    stays = ends.takesMoreLines && startsAlike(ends.start, header, options);
    if (ends.last != '\n') given["ends_old_line"] = {"1"};
  }
  if (!old.source.empty()) requireSameColumns(job, old, row, options.path, !stays);
  if (!stays) return old;
  given["adds_to_old"] = {"1"};
  return optionsToRead(options, {});
}

}  // namespace millrace::rt
