#pragma once

// Making new strings. Whatever would pass Str::kMaxSize throws JobError.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "runtime/abi/values.h"

namespace millrace::rt {

using AliasingWord [[gnu::may_alias]] = std::uint64_t;

/// A borrowed `""`.
Str emptyText();

/// An owned string whose bytes the caller fills, through writableData(). It may write up to the next multiple of 16.
Str allocateText(Task& task, std::size_t size);
inline char* writableData(Str text) { return const_cast<char*>(text.data); }

/// An owned string. `bytes` needs no padding.
Str copyText(Task& task, std::string_view bytes);

/// Makes `text` the only owner of its bytes, and returns its end, which has room for `extra` more.
/// The caller writes them and then calls endTextAt().
char* reserveText(Task& task, Str& text, std::size_t extra);
inline void endTextAt(Str& text, const char* end) {
  // Whoever reads the string next loads both halves of this word at once, and would stall on a store of one.
  const std::array<std::uint32_t, 2> sizeAndOwner{static_cast<std::uint32_t>(end - text.data), text.ownerOffset};
  *reinterpret_cast<volatile AliasingWord*>(&text.size) = std::bit_cast<std::uint64_t>(sizeAndOwner);
}

/// The only owner of a string grows it in place, geometrically, so appending in a loop takes linear time.
/// `more` may be a part of `text`, and needs no padding.
void appendText(Task& task, Str& text, std::string_view more);
/// Nothing if `count` is negative. `piece` must not be a part of `text`.
void appendRepeated(Task& task, Str& text, std::string_view piece, std::int64_t count);

/// Always an owned copy, which keeps no larger parent alive.
MR_EXPORT Str rt_str_copy(Task& task, Str text);

/// Quicker than appendText for a short `more`, since that has padding.
MR_EXPORT void rt_text_append(Task& task, Str& text, Str more);
MR_EXPORT void rt_text_append_int(Task& task, Str& text, std::int64_t value);
MR_EXPORT void rt_text_append_float(Task& task, Str& text, double value);
/// As a JSON string, in quotes. What is not ASCII is kept as it is.
MR_EXPORT void rt_text_append_json(Task& task, Str& text, Str more);

}  // namespace millrace::rt
