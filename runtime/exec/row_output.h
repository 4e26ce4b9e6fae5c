// How generated code writes the rows of an output, in the task's RowStyle.
#pragma once

#include "runtime/abi/values.h"
#include "runtime/formats/csv_writer.h"
#include "runtime/values/text.h"

namespace millrace::rt {

MR_INLINE std::int64_t rt_row_form(Task& task) { return static_cast<std::int64_t>(task.style.form); }
MR_INLINE std::int64_t rt_separator(Task& task) { return task.style.separator; }

MR_INLINE char* rt_output_reserve(Task& task, std::int64_t size) {
  return task.output.reserve(static_cast<std::size_t>(size));
}
MR_INLINE void rt_output_row(Task& task, char* begin, char* end, std::int64_t columns) {
  task.output.commit(rt_csv_end_row(begin, end, task.style.separator, task.style.marksBlankRows ? columns : 0));
}

MR_INLINE char* rt_csv_write_null(char* out, Task& task) {
  std::memcpy(out, task.style.null.data(), RowStyle::kMaxNullBytes);
  return out + task.style.nullSize;
}

/// The general cases of the two functions below.
MR_EXPORT char* rt_csv_write_spelt_nulls(char* out, Task& task, std::int64_t count);
MR_EXPORT char* rt_csv_write_like_null(char* out, Task& task, Str text, bool isOptional);

/// `count` nulls, each with its separator.
MR_INLINE char* rt_csv_write_nulls(char* out, Task& task, std::int64_t count) {
  return task.style.nullSize == 0 ? rt_csv_write_empty(out, task.style.separator, count)
                                  : rt_csv_write_spelt_nulls(out, task, count);
}
/// The most that one of those takes.
MR_INLINE std::int64_t rt_csv_null_bound(Task& task) { return task.style.nullSize + 1; }

/// A string that is spelt as null is gets quotes.
MR_INLINE char* rt_csv_write_string(char* out, Task& task, Str text, std::int64_t separator, bool isOptional) {
  if (text.size == task.style.nullSize && text.size != 0) [[unlikely]]
    return rt_csv_write_like_null(out, task, text, isOptional);
  return rt_csv_write_text(out, text, separator, isOptional);
}

MR_EXPORT char* rt_csv_write_timestamp(char* out, Task& task, std::int64_t micros);

/// Each member of the object is written after a comma, and the first comma then becomes its brace.
MR_INLINE char* rt_json_begin_row(char* out, Task& task) {
  out[0] = ',';
  out[1] = '\n';
  return out + (task.style.form == RowForm::JsonItems ? 2 : 0);
}
MR_INLINE void rt_json_end_row(Task& task, char* members, char* end) {
  *members = '{';
  end[0] = '}';
  end[1] = '\n';
  task.output.commit(end + (task.style.form == RowForm::JsonItems ? 1 : 2));
}

/// Gives the row's value of the `partition_by` column of that number.
MR_EXPORT void rt_set_partition_value(Task& task, std::int64_t column, bool isNull, Str text);
MR_EXPORT void rt_enter_new_partition(Task& task);
/// Then this says that the rows from here on are in that partition.
MR_INLINE void rt_enter_partition(Task& task) {
  if (task.isPartitionStale) [[unlikely]]
    rt_enter_new_partition(task);
}

}  // namespace millrace::rt
