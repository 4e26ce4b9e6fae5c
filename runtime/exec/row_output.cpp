#include "runtime/exec/row_output.h"

#include "runtime/time/time_text.h"

namespace millrace::rt {

char* rt_csv_write_spelt_nulls(char* out, Task& task, std::int64_t count) {
  for (; count > 0; --count) {
    out = rt_csv_write_null(out, task);
    *out++ = task.style.separator;
  }
  return out;
}

char* rt_csv_write_like_null(char* out, Task& task, Str text, bool isOptional) {
  if (text.view() != std::string_view(task.style.null.data(), task.style.nullSize))
    return rt_csv_write_text(out, text, task.style.separator, isOptional);
  *out++ = '"';
  out = rt_csv_write_null(out, task);
  *out = '"';
  return out + 1;
}

char* rt_csv_write_timestamp(char* out, Task& task, std::int64_t micros) {
  constexpr std::int64_t kMilli = 1000;
  char* end = rt_write_timestamp(out, micros);
  if (!task.style.isOdps) [[likely]]
    return end;
  if (micros % kMilli != 0) {
    throw JobError(
        std::string(out, end) +
        " is finer than the milliseconds that an ODPS DATETIME holds\nhelp: `truncate` it, or write it as a `string`");
  }
  out[iso::kDateSize] = out[iso::kTimestampSize] = ' ';
  if (micros % calendar::kSecond == 0) std::memset(out + iso::kTimestampSize + 1, '0', 3);
  return out + iso::kTimestampSize + 4;
}

void rt_set_partition_value(Task& task, std::int64_t column, bool isNull, Str text) {
  if (column == std::ssize(task.partition)) task.partition.emplace_back();
  std::optional<std::string>& known = task.partition[static_cast<std::size_t>(column)];
  const std::optional<std::string_view> value = isNull ? std::nullopt : std::optional(text.view());
  if (known == value) return;
  known = value;
  task.isPartitionStale = true;
}

void rt_enter_new_partition(Task& task) {
  task.output.enterPart(task.numberPartition(task.partition));
  task.isPartitionStale = false;
}

}  // namespace millrace::rt
