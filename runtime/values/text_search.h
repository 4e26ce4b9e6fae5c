#pragma once

// Finding one string in another, in time linear in their sizes. Offsets and indices are as in text.h.

#include "runtime/values/text.h"

namespace millrace::rt {

MR_INLINE bool rt_str_startswith(Str text, Str prefix) {
  return prefix.size <= text.size && sameBytes(text.data, prefix.data, prefix.size);
}

MR_INLINE bool rt_str_endswith(Str text, Str suffix) {
  return suffix.size <= text.size && sameBytes(text.data + (text.size - suffix.size), suffix.data, suffix.size);
}

MR_EXPORT std::int64_t rt_str_search_slow(Str text, Str part, std::int64_t from);

/// The offset of the first `part` at or after the offset `from`. If there is none, the size of `text` or more.
MR_INLINE std::int64_t rt_str_search(Str text, Str part, std::int64_t from) {
  if (part.size == 1) {
    const std::uint32_t before = bytesBefore<32>(ByteVector<32>(text.data + from).equalTo(part.data[0]));
    if (before < 32 || from + 32 >= text.size) return from + before;
  }
  return rt_str_search_slow(text, part, from);
}

MR_INLINE bool rt_str_contains(Str text, Str part) {
  return part.size == 0 || rt_str_search(text, part, 0) < text.size;
}

/// The offset of the last `part` that ends by the offset `end`, or -1.
MR_EXPORT std::int64_t rt_str_search_back(Str text, Str part, std::int64_t end);

// Python's methods, which look only within `text[start:end]`.
MR_EXPORT std::int64_t rt_str_find(Str text, Str part, std::int64_t start, std::int64_t end);
MR_EXPORT std::int64_t rt_str_rfind(Str text, Str part, std::int64_t start, std::int64_t end);
MR_EXPORT std::int64_t rt_str_count(Str text, Str part, std::int64_t start, std::int64_t end);

}  // namespace millrace::rt
