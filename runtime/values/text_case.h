#pragma once

// Changing the case of text, as Python does. Where nothing changes, `lower` and `upper` give the same string back.

#include "runtime/values/text.h"

namespace millrace::rt {

/// True only if `text` is short, ASCII, and free of the letters from `first` to `last`.
[[gnu::always_inline]] inline bool isShortAsciiWithout(Str text, char first, char last) {
  const ByteVector<16> bytes(text.data);
  return bytesBefore<16>(bytes.between(first, last) | bytes.nonAscii()) >= text.size;
}

MR_EXPORT Str rt_str_lower_slow(Task& task, Str text);
MR_EXPORT Str rt_str_upper_slow(Task& task, Str text);

MR_INLINE Str rt_str_lower(Task& task, Str text) {
  return isShortAsciiWithout(text, 'A', 'Z') ? share(text) : rt_str_lower_slow(task, text);
}

MR_INLINE Str rt_str_upper(Task& task, Str text) {
  return isShortAsciiWithout(text, 'a', 'z') ? share(text) : rt_str_upper_slow(task, text);
}

MR_EXPORT Str rt_str_casefold(Task& task, Str text);
MR_EXPORT Str rt_str_capitalize(Task& task, Str text);
MR_EXPORT Str rt_str_title(Task& task, Str text);
MR_EXPORT Str rt_str_swapcase(Task& task, Str text);

}  // namespace millrace::rt
