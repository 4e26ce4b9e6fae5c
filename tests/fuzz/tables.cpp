#include "tests/fuzz/tables.h"

#include <format>
#include <map>
#include <new>
#include <utility>

#include "runtime/abi/tuning.h"
#include "runtime/exec/column_survey.h"
#include "runtime/formats/file_sources.h"
#include "runtime/shuffle/codec.h"
#include "runtime/time/calendar.h"

namespace millrace::fuzz {
namespace {

using rt::Cell;
using rt::Shape;
using Kind = Shape::Kind;

/// It holds most inputs whole, and its buffers are quick for the sanitizer to make.
constexpr std::size_t kLargeMorselBytes = 4096;
/// A few bytes of Parquet can stand for any number.
constexpr std::int64_t kMostRows = 5000;

struct Outcome {
  std::string rows;
  std::int64_t rowCount = 0;
  std::multimap<rt::BadRow::Order, std::string> skipped;
  std::string error;
  bool isContradicted = false;
};

void show(const Shape& shape, Cell cell, std::string& out);

Cell takeScalar(Kind kind, const char*& cursor) {
  if (kind == Kind::Bool) return rt::cellOf(rt::rt_get_byte(cursor));
  if (kind == Kind::Float) return rt::cellOf(rt::rt_get_float(cursor));
  if (kind == Kind::Decimal) return rt::cellOf(rt::rt_get_decimal(cursor));
  if (kind == Kind::String) return rt::cellOf(rt::rt_get_text(cursor).view());
  return rt::cellOf(rt::rt_get_int(cursor));
}

/// Walks a payload as generated code would.
void showNested(const Shape& shape, const char*& cursor, std::string& out) {
  const auto showParts = [&] {
    for (const Shape& part : shape.parts) {
      if (part.isOptional && rt::rt_get_byte(cursor) != 0) {
        out += "null,";
      } else if (part.isNested()) {
        showNested(part, cursor, out);
      } else {
        show(part, takeScalar(part.kind, cursor), out);
      }
    }
  };
  out += '[';
  if (shape.kind >= Kind::Record) {
    showParts();
  } else {
    while (rt::rt_get_byte(cursor) != 0) showParts();
  }
  out += "],";
}

bool isInRange(Kind kind, Cell cell) {
  if (kind == Kind::Bool) return cell.low == 0 || cell.low == 1;
  if (kind == Kind::Date) return rt::calendar::isDate(cell.low);
  if (kind == Kind::Timestamp) return rt::calendar::isTimestamp(cell.low);
  return kind != Kind::Decimal || rt::decimals::isInRange(std::bit_cast<rt::Decimal>(cell));
}

void show(const Shape& shape, Cell cell, std::string& out) {
  if (cell.isNull()) {
    require(shape.isOptional, "only a column with `?` holds null");
    out += "null,";
  } else if (shape.isNested()) {
    const char* cursor = rt::textOf(cell).data;
    showNested(shape, cursor, out);
    require(cursor == rt::textOf(cell).view().end(), "a nested value fills its payload");
  } else if (shape.is(Kind::String)) {
    out.append(checked(rt::textOf(cell))) += ',';
  } else {
    require(isInRange(shape.kind, cell), "a value is in the range of its type");
    out += std::format("{}:{},", cell.low, shape.is(Kind::Decimal) ? cell.high : 0);
  }
}

void showField(const Shape& shape, rt::Str field, bool isGuessed, Outcome& outcome) {
  Cell cell{};
  if (field.size == 0) {
    outcome.rows += rt::rt_field_is_quoted(field) ? "quoted," : "empty,";
  } else if (rt::parsePlainValue(field, shape.kind, shape.scale, isGuessed, cell)) {
    show(shape, cell, outcome.rows);
  } else if (isGuessed) {
    rt::rt_require_blank(field, Padded(rt::pack(shape)).str());
  } else {
    outcome.rows += rt::explainMisfit(field, shape, {});
  }
}

void showView(const rt::Reading& reading, const rt::FileView& view, Outcome& outcome) {
  for (std::int64_t row = 0; row < view.fields.rows; ++row, ++outcome.rowCount) {
    std::int64_t slot = 0;
    for (const auto& [shape, isUsed] : reading.columns) {
      if (!isUsed) continue;
      if (rt::rt_has_cells(view)) {
        show(shape, *rt::rt_cell(view, row, slot++), outcome.rows);
      } else {
        showField(shape, rt::rt_field(view.fields, row, slot++), reading.isGuessed(), outcome);
      }
    }
    outcome.rows += '\n';
  }
}

void readAll(const rt::Reading& reading, Outcome& outcome) {
  const auto sources = rt::openFiles(reading);
  const auto morsel = sources.front()->newMorsel();
  while (morsel->claim()) {
    morsel->load();
    morsel->confirm();
    for (const void* view = morsel->view(); view != nullptr; view = morsel->nextView()) {
      showView(reading, *static_cast<const rt::FileView*>(view), outcome);
      const auto skipped = morsel->takeSkipped();
      for (const rt::BadRow& row : skipped) outcome.skipped.emplace(row.order, row.place + ": " + row.reason);
      outcome.rowCount += std::ssize(skipped);
      if (outcome.rowCount > kMostRows) return;
    }
  }
}

Outcome outcomeOf(const rt::Reading& reading, std::size_t morselBytes) {
  rt::tuning().morselBytes = morselBytes;
  Outcome outcome;
  try {
    readAll(reading, outcome);
  } catch (const rt::JobError& error) {
    outcome.error = error.context() + ": " + error.what();
    outcome.isContradicted = dynamic_cast<const rt::Contradiction*>(&error) != nullptr;
    require(isUtf8(outcome.error), "a message is UTF-8");
  }
  for (const auto& [order, row] : outcome.skipped) outcome.rows += row + '\n';
  return outcome;
}

/// A type that a script could declare in place of a guessed one. It alters the part that `steps` counts down to.
void alter(Shape& shape, std::size_t& steps, std::size_t choice) {
  constexpr std::size_t kScalarKinds = std::to_underlying(Kind::String) + 1;
  shape.text = Shape::Text::Any;
  if (steps-- == 0) {
    const auto kind = static_cast<Kind>(choice % kScalarKinds);
    const auto scale = static_cast<std::uint8_t>(kind == Kind::Decimal ? choice / kScalarKinds : 0);
    const bool isOptional = choice / kScalarKinds % 4 != 3;
    if (shape.is(Kind::Record) && choice % 2 == 1 && !shape.parts.empty()) {
      shape = {.kind = Kind::Dict, .isOptional = isOptional, .name = shape.name, .parts = {{}, shape.parts.front()}};
      shape.parts.back().name.clear();
    } else if (shape.isNested() && choice % 4 == 0) {
      shape.isOptional = isOptional;
    } else {
      shape = {.kind = kind, .isOptional = isOptional, .scale = scale, .name = shape.name};
    }
  }
  for (Shape& part : shape.parts) alter(part, steps, choice);
}

void guessAndRead(rt::Reading reading, Choices& choices) {
  rt::tuning().morselBytes = kLargeMorselBytes;
  const rt::Guess guess = reading.options.format.format == rt::Format::Lines
                              ? rt::Guess{.row = rt::ColumnGuess({.kind = Kind::Record, .parts = {{.name = "line"}}})}
                              : rt::surveyColumns(reading.files, reading.options);
  const bool isGuessed = choices.below(2) == 0 && reading.options.format.format != rt::Format::Lines;
  reading.options.spellings.isGuessed = isGuessed;
  std::size_t steps = choices.below(16);
  const std::size_t newType = choices.below(256);
  const std::size_t unused = choices.below(256);
  for (Shape& column : guess.row.rowShape().parts) {
    if (!isGuessed && reading.options.format.format != rt::Format::Lines) alter(column, steps, newType);
    reading.columns.push_back({.shape = column, .isUsed = ((unused >> (reading.columns.size() % 8)) & 1) == 0});
  }

  const Outcome whole = outcomeOf(reading, kLargeMorselBytes);
  if (whole.isContradicted) requireEqual(whole.error, "", "no row contradicts a survey");
  const Outcome pieces = outcomeOf(reading, 96 - choices.below(92));
  // A damaged page of Parquet, or bytes that are not in their encoding, fail all that is decoded along with them.
  const bool failsByBatch =
      reading.options.format.format == rt::Format::Parquet || reading.options.encoding == "utf-16le";
  if (whole.rowCount > kMostRows || (failsByBatch && !(whole.error + pieces.error).empty())) return;
  requireEqual(whole.error, pieces.error, "morsels do not change the error");
  requireEqual(whole.rows, pieces.rows, "morsels do not change the rows");
}

}  // namespace

void readTable(TableFile file, Choices& choices) {
  file.options["on_error"] = {choices.among({"fail", "skip"})};
  const rt::Listing listing{.path = "table", .bytes = std::string(file.bytes), .schema = file.schema};
  try {
    guessAndRead({.files = std::make_shared<rt::InputFiles>(std::vector{listing}, ""),
                  .options = rt::ReadOptions::from(file.options)},
                 choices);
  } catch (const rt::JobError& error) {
    require(isUtf8(error.what()), "a message is UTF-8");
  } catch (const std::bad_alloc&) {
    require(file.options.text("format") == "parquet", "only compressed data takes much memory");
  }
}

}  // namespace millrace::fuzz
