#pragma once

// How generated code reads a FileView.

#include <cstdint>

#include "runtime/abi/linkage.h"
#include "runtime/abi/source.h"
#include "runtime/abi/values.h"
#include "runtime/time/time_text.h"

namespace millrace::rt {

MR_INLINE std::int64_t rt_fields_rows(const FieldsView& view) { return view.rows; }

/// `column` counts the columns in use. The text is borrowed from the morsel.
MR_INLINE Str rt_field(const FieldsView& view, std::int64_t row, std::int64_t column) {
  const std::int64_t index = (row * view.stride) + view.columns[column];
  const std::uint32_t before = view.before[index];
  return {.data = view.text + before + 1, .size = view.after[index] - before - 1, .ownerOffset = 0};
}

/// Tells `""` from nothing at all, given an empty result of rt_field().
MR_INLINE bool rt_field_is_quoted(Str emptyField) { return emptyField.data[0] == '"'; }

/// False if `text` is a whole number that `value`, the float nearest to it, does not give back.
MR_EXPORT bool rt_float_keeps_whole(Str text, double value) __attribute__((cold));

/// Declaring a float asks for a fraction to be rounded. A long whole number may be an id, which rounding would merge
/// with others.
MR_INLINE bool rt_parse_float_field(Str text, double& result) {
  return rt_parse_float(text, result) && (__builtin_fabs(result) < 0x1p53 || rt_float_keeps_whole(text, result));
}

/// The general cases of the two functions below.
MR_EXPORT bool rt_parse_any_date_field(Str text, std::int64_t& result);
MR_EXPORT bool rt_parse_any_timestamp_field(Str text, std::int64_t& result);

/// With the spellings of DateSource::Column.
MR_INLINE bool rt_parse_date_field(Str text, std::int64_t& result) {
  return rt_parse_date(text, result) || digits::parseOutOfLine(rt_parse_any_date_field, text, result);
}
MR_INLINE bool rt_parse_timestamp_field(Str text, std::int64_t& result) {
  return rt_parse_timestamp(text, result) || digits::parseOutOfLine(rt_parse_any_timestamp_field, text, result);
}

MR_INLINE bool rt_has_cells(const FileView& view) { return view.cells != nullptr; }
/// `column` counts the columns in use.
MR_INLINE const Cell* rt_cell(const FileView& view, std::int64_t row, std::int64_t column) {
  return view.cells + (column * view.cellStride) + row;
}

/// Stops the job, because `value` does not fit the `column`, which is a packed Shape.
MR_EXPORT void rt_bad_field(Str value, Str column) __attribute__((noreturn, cold));

}  // namespace millrace::rt
