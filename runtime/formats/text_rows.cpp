#include "runtime/formats/text_rows.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace millrace::rt {

namespace {

/// Whether the first field that a row has is the label of a total, in a language that spreadsheets are often in.
bool startsWithTotal(std::string_view row, char separator) {
  constexpr auto kLabels = std::to_array<std::string_view>({"total", "totals", "grand total", "sum", "summe", "gesamt",
                                                            "totale", "合计", "总计", "合計", "總計", "합계", "Итого"});
  const std::string marks{separator, '"', ' ', ':'};
  row.remove_prefix(std::min(row.find_first_not_of(marks), row.size()));
  std::string label(row.substr(0, std::min(row.find(separator), kPadding)));
  label.erase(label.find_last_not_of(marks) + 1);
  std::ranges::transform(label, label.begin(), [](unsigned char c) { return std::tolower(c); });
  return row.contains(separator) && std::ranges::contains(kLabels, label);
}

}  // namespace

void TextRows::noteTotals() const {
  if (index.records() == 0 || !open->layout.hasHeader || !window.isAtInputEnd()) return;
  const std::string_view rows = withoutLineEnding(window.slice(index.begin(), index.end()));
  const std::string_view rest = window.slice(index.end(), window.end());
  const auto start = index.begin() + static_cast<std::uint32_t>(rows.rfind('\n') + 1);
  if (withoutLineEnding(rest).empty() &&
      startsWithTotal(rows.substr(start - index.begin()), open->layout.dialect.separator))
    reading().note(locateAt(start, start).place +
                   " looks like totals, and is read as a row; `filter` can leave it out");
}

void TextRows::settle() {
  firstLine_ = open->nextLine;
  firstRecord_ = open->recordCount;
  counted_ = {index.begin(), firstLine_};
  isBuilt_ = false;
  surprise_.reset();
  noteTotals();
  if (const auto& firstValues = reading().firstValues; firstValues && firstValues->isAwaiting() && hasFields()) {
    buildTable();
    surprise_ = firstValues->look(table_.view(), open->layout, reading().options.spellings);
  }
}

void TextRows::buildTable() {
  if (!std::exchange(isBuilt_, true)) table_.build(window, index, open->layout);
}

const void* TextRows::view() {
  if (hasFields()) {
    refuseReturnsAsLineEndings();
    buildTable();
    for (const RowProblem& problem : table_.skipped()) skip(locateAt(problem.position, problem.end), problem.message);
  }
  if (!open->givesFields) return CellMorsel::view();
  fields_ = {.fields = table_.view()};
  fields_.fields.rows = static_cast<std::int64_t>(recordCount());
  return &fields_;
}

const void* TextRows::nextView() {
  if (const void* next = open->givesFields ? nullptr : CellMorsel::nextView()) return next;
  if (surprise_) {
    Contradiction contradiction = surprise_->contradiction();
    contradiction.setContext(locateRecord(static_cast<std::size_t>(surprise_->row)).place);
    throw Contradiction(contradiction);
  }
  if (!hasFields() && index.fault())
    raiseProblem(syntaxProblem(window, *index.fault()), locateRecord(index.records()).place, open->layout);
  if (const auto& problem = table_.problem(); problem && hasFields())
    raiseProblem(*problem, locateAt(problem->position, problem->position).place, open->layout);
  return nullptr;
}

std::size_t TextRows::recordCount() const {
  if (!hasFields()) return index.records();
  return static_cast<std::size_t>(surprise_ ? surprise_->row : table_.view().rows);
}

void TextRows::decode(std::size_t first, std::size_t count, CellBatch& batch) {
  if (decoded_ != open) {
    fieldDecoder_.reset();
    documentDecoder_.reset();
    decoded_ = open;
  }
  if (hasFields()) {
    if (!fieldDecoder_) fieldDecoder_.emplace(reading(), file(), open->layout, batch.text);
    fieldDecoder_->decode(table_.view(), first, count, batch);
    return;
  }
  if (!documentDecoder_) documentDecoder_.emplace(reading(), file(), open->layout, batch);
  if (first == 0) documentDecoder_->start(window, index);
  documentDecoder_->decode(first, count, batch);
}

BadRow TextRows::locate(std::int64_t row) const {
  return open->givesFields ? locateRecord(static_cast<std::size_t>(row)) : CellMorsel::locate(row);
}

BadRow TextRows::locateRecord(std::size_t record) const {
  if (hasFields()) {
    const auto [start, end] = table_.extentOf(static_cast<std::uint32_t>(record));
    return locateAt(start, end);
  }
  const std::uint32_t start = index.bounds()[record] + 1;
  BadRow row = locateAt(start, start);
  if (record < index.records()) row.text = documentDecoder_->textOf(record);
  const std::int64_t number = firstRecord_ + static_cast<std::int64_t>(record) + 1;
  if (file().format == Format::Bson) {
    row.line = number;
    row.place = printable(file().name);
  }
  if (open->layout.dialect.framing != Framing::Lines) row.place += ", record " + std::to_string(number);
  return row;
}

BadRow TextRows::locateAt(std::uint32_t start, std::uint32_t end) const {
  if (open->span != nullptr) std::atomic_ref(open->span->hasToldLine) = true;
  if (start < counted_.first) counted_ = {index.begin(), firstLine_};
  counted_ = {start, counted_.second + std::ranges::count(window.slice(counted_.first, start), '\n')};
  return {.order = {file().number, static_cast<std::int64_t>(window.offsetAt(start))},
          .file = file().name,
          .line = counted_.second,
          .place = describeLine(file().name, counted_.second),
          .text = std::string(withoutLineEnding(window.slice(start, end)))};
}

/// A line may hold carriage returns, but a file that has them and no newline at all is not one line.
void TextRows::refuseReturnsAsLineEndings() const {
  const bool isOnlyLine =
      firstLine_ == 1 && index.records() == 1 && window.addedNewline() && index.end() == window.end();
  if (open->layout.dialect.isLines() && isOnlyLine && window.slice(index.begin(), index.end() - 2).contains('\r'))
    raiseProblem(loneReturnProblem(index.begin(), std::nullopt), describeLine(file().name, 1), open->layout);
}

}  // namespace millrace::rt
