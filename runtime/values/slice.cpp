#include "runtime/values/slice.h"

#include "runtime/values/text.h"
#include "runtime/values/text_builder.h"

namespace millrace::rt {

Str rt_str_stride(Task& task, Str text, std::int64_t start, std::int64_t stop, std::int64_t step) {
  const std::int64_t length = rt_str_length(text);
  const std::int64_t first = rt_slice_bound(start, length, step);
  const std::int64_t last = rt_slice_bound(stop, length, step);
  Str result = emptyText();
  std::int64_t offset = 0;
  std::int64_t offsetIndex = 0;
  for (std::int64_t index = first; step > 0 ? index < last : index > last; index = rt_range_advance(index, step)) {
    for (; offsetIndex < index; ++offsetIndex) offset = rt_str_next_offset(text, offset);
    for (; offsetIndex > index; --offsetIndex) offset = previousCharacter(text.data + offset) - text.data;
    rt_text_append(task, result, borrow(text, offset, rt_str_next_offset(text, offset)));
  }
  return result;
}

}  // namespace millrace::rt
