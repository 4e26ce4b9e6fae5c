#pragma once

// How generated code reads a FieldsView.

#include <cstdint>

#include "runtime/abi/linkage.h"
#include "runtime/abi/source.h"
#include "runtime/abi/values.h"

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

/// Stops the job, because `value` in `column` is not of the type named, such as "int" or "float?".
MR_EXPORT void rt_bad_field(Str value, Str column, Str typeName) __attribute__((noreturn, cold));

}  // namespace millrace::rt
