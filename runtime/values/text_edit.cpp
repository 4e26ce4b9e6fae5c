#include "runtime/values/text_edit.h"

#include <utility>

#include "runtime/values/text_builder.h"
#include "runtime/values/text_search.h"

namespace millrace::rt {
namespace {

std::int64_t shortfall(Str text, std::int64_t width) {
  const std::int64_t length = rt_str_length(text);
  return width > length ? width - length : 0;
}

Str pad(Task& task, Site site, Str text, Str fill, std::int64_t before, std::int64_t after) {
  if (rt_str_length(fill) != 1) raise(site, "the fill must be one character, not " + showValue(fill.view()));
  return before == 0 && after == 0 ? share(text) : surround(task, text.view(), fill.view(), before, after);
}

/// Replaces the empty string, which is found before each character and at the end.
Str interleave(Task& task, Str text, Str inserted, std::int64_t count) {
  Str result = emptyText();
  std::int64_t offset = 0;
  for (; count != 0; --count) {
    rt_text_append(task, result, inserted);
    if (std::cmp_equal(offset, text.size)) break;
    const std::int64_t next = rt_str_next_offset(text, offset);
    rt_text_append(task, result, borrow(text, offset, next));
    offset = next;
  }
  rt_text_append(task, result, borrow(text, offset, text.size));
  return result;
}

}  // namespace

Str surround(Task& task, std::string_view text, std::string_view fill, std::int64_t before, std::int64_t after) {
  Str result = emptyText();
  appendRepeated(task, result, fill, before);
  appendText(task, result, text);
  appendRepeated(task, result, fill, after);
  return result;
}

Str rt_str_concat(Task& task, Str left, Str right) {
  if (left.size == 0) return share(right);
  if (right.size == 0) return share(left);
  const Str result = allocateText(task, std::size_t{left.size} + right.size);
  std::memcpy(writableData(result), left.data, left.size);
  std::memcpy(writableData(result) + left.size, right.data, right.size);
  return result;
}

Str rt_str_repeat(Task& task, Str text, std::int64_t count) { return surround(task, "", text.view(), count, 0); }

Str rt_str_replace(Task& task, Str text, Str old, Str replacement, std::int64_t count) {
  if (count < 0) count = std::numeric_limits<std::int64_t>::max();
  if (old.size == 0) return interleave(task, text, replacement, count);
  std::int64_t found = rt_str_search(text, old, 0);
  if (std::cmp_greater_equal(found, text.size)) return share(text);
  Str result = emptyText();
  reserveText(task, result, text.size);
  std::int64_t copied = 0;
  for (; std::cmp_less(found, text.size) && count != 0; --count, found = rt_str_search(text, old, copied)) {
    rt_text_append(task, result, borrow(text, copied, found));
    rt_text_append(task, result, replacement);
    copied = found + old.size;
  }
  rt_text_append(task, result, borrow(text, copied, text.size));
  return result;
}

Str rt_str_ljust(Task& task, Site site, Str text, std::int64_t width, Str fill) {
  return pad(task, site, text, fill, 0, shortfall(text, width));
}

Str rt_str_rjust(Task& task, Site site, Str text, std::int64_t width, Str fill) {
  return pad(task, site, text, fill, shortfall(text, width), 0);
}

Str rt_str_center(Task& task, Site site, Str text, std::int64_t width, Str fill) {
  const std::int64_t missing = shortfall(text, width);
  // Python gives the odd one out to the left when the width is odd, and to the right when it is even.
  const std::int64_t before = missing / 2 + (missing % 2) * (width % 2);
  return pad(task, site, text, fill, before, missing - before);
}

Str rt_str_zfill(Task& task, Str text, std::int64_t width) {
  const std::int64_t missing = shortfall(text, width);
  if (missing == 0) return share(text);
  const Str result = surround(task, text.view(), "0", missing, 0);
  if (text.view().starts_with('+') || text.view().starts_with('-')) {
    std::swap(writableData(result)[0], writableData(result)[missing]);
  }
  return result;
}

Str rt_str_expandtabs(Task& task, Str text, std::int64_t tabSize) {
  Str result = emptyText();
  std::int64_t column = 0;
  std::int64_t copied = 0;
  for (std::int64_t offset = 0; std::cmp_less(offset, text.size); offset = rt_str_next_offset(text, offset)) {
    const char byte = text.data[offset];
    if (byte != '\t') {
      column = byte == '\n' || byte == '\r' ? 0 : column + 1;
      continue;
    }
    rt_text_append(task, result, borrow(text, copied, offset));
    if (tabSize > 0) appendRepeated(task, result, " ", tabSize - column % tabSize);
    copied = offset + 1;
    column = 0;  // Only the distance from the last tab stop matters.
  }
  rt_text_append(task, result, borrow(text, copied, text.size));
  return result;
}

}  // namespace millrace::rt
