#include "runtime/formats/document_decoder.h"

#include <simdutf.h>

#include "runtime/formats/bson.h"
#include "runtime/formats/row_errors.h"
#include "runtime/values/text_builder.h"

namespace millrace::rt {

namespace {

constexpr std::string_view kSpaces = " \t\r\n";

std::string_view withoutEndSpaces(std::string_view text) {
  while (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ' && kSpaces.contains(text.back()))
    text.remove_suffix(1);
  return text;
}

bool dropLast(std::string_view& text, char mark) {
  const bool isThere = text.ends_with(mark);
  if (isThere) text = withoutEndSpaces(text.substr(0, text.size() - 1));
  return isThere;
}

/// Drops what must follow an item of an array. False if that is not there.
bool dropItemEnd(std::string_view& item, bool isLast) {
  if (isLast) return dropLast(item, ']');
  if (item.size() > 1 && dropLast(item, ',')) return true;
  std::string_view rest = item;
  const bool startsAnother = dropLast(rest, '[') && dropLast(rest, ']');
  if (startsAnother) item = rest;
  return startsAnother;
}

}  // namespace

DocumentDecoder::DocumentDecoder(const Reading& reading, const FileRead& file, const RowLayout& layout,
                                 CellBatch& batch)
    : reading_(reading), layout_(layout), reader_(file, reading.options.spellings, batch), json_(emptyText()) {
  if (file.format == Format::Bson) task_ = std::make_unique<Task>();
}

void DocumentDecoder::start(const InputWindow& window, const RecordIndex& index) {
  window_ = &window;
  index_ = &index;
  const std::string_view text = window.slice(index.begin(), index.end());
  const bool isAscii = layout_.dialect.framing == Framing::Lines && !index.features().nonAscii;
  isAllValidUtf8_ = task_ == nullptr && (isAscii || simdutf::validate_utf8(text.data(), text.size()));
}

// One array may follow another, as where files were joined. Any comma that is left on a record is a syntax error in it.
std::expected<std::string_view, CellBatch::Problem> DocumentDecoder::withoutGap(std::string_view record,
                                                                                bool isLast) const {
  if (layout_.isArray && !dropItemEnd(record, isLast) && rt_json_skip(borrowed(record), 0) != json::kNoToken) {
    return std::unexpected(Problem{.message = isLast ? "the array is never closed, so the file has been cut short"
                                                     : "the array is not valid JSON: a comma must follow this item",
                                   .canBeSkipped = false});
  }
  // An item that is no object runs on to the next object.
  if (const std::int64_t next = record.starts_with('{') ? json::kNoToken : rt_json_skip(borrowed(record), 0);
      next != json::kNoToken)
    record = record.substr(0, static_cast<std::size_t>(next));
  return record;
}

std::expected<std::string_view, CellBatch::Problem> DocumentDecoder::documentAt(std::size_t record, TextArena& arena) {
  const std::uint32_t end = index_->bounds()[record + 1] + 1;
  const std::string_view bytes = window_->slice(index_->bounds()[record] + 1, end);
  if (layout_.dialect.framing == Framing::Lines) return withoutEndSpaces(bytes);
  if (layout_.dialect.framing == Framing::JsonObjects)
    return withoutGap(withoutEndSpaces(bytes), window_->isAtInputEnd() && end == window_->end());
  try {
    endTextAt(json_, json_.data);
    appendBsonAsJson(*task_, json_, bytes);
    return arena.copy(json_.view());
  } catch (const JobError& error) {
    return std::unexpected(Problem{.message = error.what(), .canBeSkipped = false});
  }
}

std::optional<CellBatch::Problem> DocumentDecoder::decodeOne(std::string_view document, Cell* row) {
  if (document.empty()) return Problem();
  if (!isAllValidUtf8_) {
    if (const auto found = simdutf::validate_utf8_with_errors(document.data(), document.size());
        found.error != simdutf::SUCCESS) {
      constexpr std::size_t kShownBefore = 20;
      const std::string shown =
          showValue(document.substr(found.count - std::min(found.count, kShownBefore), 2 * kShownBefore));
      return Problem{.message = "invalid UTF-8 in " + shown + std::string(task_ == nullptr ? kEncodingHelp : "")};
    }
  }
  std::optional<Problem> problem = reader_.readRecord(borrowed(document), row);
  if (reading_.takesWholeDocuments) *row = cellOf(document);
  if (!problem) return problem;
  const bool isLine = layout_.dialect.framing == Framing::Lines;
  // Braces that do not match may have swallowed any number of records.
  problem->canBeSkipped = isLine || (!problem->isMalformed && document.starts_with('{'));
  if (isLine && problem->isMalformed && std::string_view("{[,:").contains(document.back()))
    problem->message += "\nhelp: if records span lines, pass format=\"json\"";
  return problem;
}

void DocumentDecoder::decode(std::size_t first, std::size_t count, CellBatch& batch) {
  for (std::size_t row = 0; row < count; ++row) {
    const auto document = documentAt(first + row, batch.text);
    std::optional<Problem> problem = document ? decodeOne(*document, batch.column(0) + row) : document.error();
    if (!problem) [[likely]]
      continue;
    problem->row = row;
    batch.problems.push_back(std::move(*problem));
  }
}

std::string DocumentDecoder::textOf(std::size_t record) {
  TextArena arena;
  return std::string(documentAt(record, arena).value_or(""));
}

}  // namespace millrace::rt
