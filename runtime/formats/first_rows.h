// What the first rows of a delimited file show.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "runtime/columns/column_guess.h"
#include "runtime/formats/row_layout.h"

namespace millrace::rt {
struct CsvStart {
  char separator;
  /// Above the header, or above the first row if there is none.
  std::int64_t linesAbove;
  /// Where the first title is that was passed over. Empty if there is none.
  std::string titlePlace;
};

struct FirstRow {
  std::vector<std::string> texts;
  /// For each field, the types that could hold it.
  std::vector<FieldTypes> fields;
  std::int64_t linesAbove = 0;
  std::int64_t linesToItsEnd = 0;
  std::string place;

  [[nodiscard]] std::size_t width() const { return fields.size(); }
  [[nodiscard]] std::int64_t filled() const { return std::ranges::count_if(fields, &FieldTypes::hasSeenValue); }
  [[nodiscard]] bool isAllText() const { return std::ranges::count_if(fields, &FieldTypes::isText) == filled(); }
};

/// Up to 16 rows of any width, which end before a malformed one. `isEnough` is asked after each.
[[nodiscard]] std::vector<FirstRow> firstRows(Input& input, const FileRead& file, const ReadOptions& options,
                                              const CsvStart& start,
                                              const std::function<bool(std::span<const FirstRow>)>& isEnough = nullptr);

/// Throws JobError, naming `decimal_mark=`, if a column of fractions has points that seem to mark thousands.
void refuseGroupedPoints(std::span<const FirstRow> rows, const RowLayout& layout);

/// Whether the first of the rows below a header is all text, above a column of numbers.
[[nodiscard]] bool startsWithUnits(std::span<const FirstRow> rows);

}  // namespace millrace::rt
