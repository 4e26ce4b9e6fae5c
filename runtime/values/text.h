#pragma once

// Comparing, measuring and slicing strings. An "offset" counts bytes and lies between characters; an "index" counts
// code points, and from the end if it is negative. A slice shares its parent's bytes.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

#include "runtime/abi/values.h"
#include "runtime/values/byte_vector.h"
#include "runtime/values/utf8.h"

namespace millrace::rt {

/// Another reference to `text`.
[[gnu::always_inline]] inline Str share(Str text) {
  rt_str_retain(text);
  return text;
}

/// A borrowed slice, good for as long as `text` is.
[[gnu::always_inline]] inline Str borrow(Str text, std::int64_t begin, std::int64_t end) {
  return {.data = text.data + begin, .size = static_cast<std::uint32_t>(end - begin), .ownerOffset = 0};
}

[[gnu::always_inline]] inline bool sameBytes(const char* a, const char* b, std::uint32_t size) {
  if (size > 16) return std::memcmp(a, b, size) == 0;
  return bytesBefore<16>(ByteVector<16>(a).differentFrom(ByteVector<16>(b))) >= size;
}

MR_INLINE bool rt_str_equal(Str a, Str b) { return a.size == b.size && sameBytes(a.data, b.data, a.size); }

/// Negative, zero or positive, in the order of the bytes.
MR_INLINE std::int64_t rt_str_compare(Str a, Str b) {
  const std::uint32_t common = std::min(a.size, b.size);
  const std::uint32_t same = bytesBefore<16>(ByteVector<16>(a.data).differentFrom(ByteVector<16>(b.data)));
  if (same < common) {
    if (same < 16) return static_cast<unsigned char>(a.data[same]) - static_cast<unsigned char>(b.data[same]);
    if (const int order = std::memcmp(a.data, b.data, common); order != 0) return order;
  }
  return std::int64_t{a.size} - b.size;
}

MR_INLINE std::int64_t rt_str_byte_size(Str text) { return text.size; }

/// The slice between two offsets, which must be in order.
MR_INLINE Str rt_str_between(Str text, std::int64_t begin, std::int64_t end) {
  Str slice = borrow(share(text), begin, end);
  if (text.isOwned()) slice.ownerOffset = text.ownerOffset + static_cast<std::uint32_t>(begin);
  return slice;
}

/// The offset after the character at `offset`.
MR_INLINE std::int64_t rt_str_next_offset(Str text, std::int64_t offset) {
  return offset + characterBytes(text.data[offset]);
}

MR_EXPORT std::int64_t rt_str_length_slow(Str text);

/// Counts code points.
MR_INLINE std::int64_t rt_str_length(Str text) {
  if (text.size > 32) return rt_str_length_slow(text);
  return std::int64_t{text.size} - std::popcount(ByteVector<32>(text.data).continuations() & lowBits(text.size));
}

/// Whether `index` is its own offset, as far as one look at the start of `text` tells.
[[gnu::always_inline]] inline bool isInAsciiStart(Str text, std::int64_t index) {
  const std::int64_t asciiBytes = std::min(bytesBefore<32>(ByteVector<32>(text.data).nonAscii()), text.size);
  return index >= 0 && index < asciiBytes;
}

MR_EXPORT std::int64_t rt_str_offset_slow(Str text, std::int64_t index);

/// The offset of `index`, which is clamped to the text as a slice's bound is.
MR_INLINE std::int64_t rt_str_offset(Str text, std::int64_t index) {
  if (std::cmp_greater_equal(index, text.size)) return text.size;
  return index == 0 || isInAsciiStart(text, index) ? index : rt_str_offset_slow(text, index);
}

MR_EXPORT Str rt_str_at_slow(Task& task, Site site, Str text, std::int64_t index);

/// `text[index]`
MR_INLINE Str rt_str_at(Task& task, Site site, Str text, std::int64_t index) {
  return isInAsciiStart(text, index) ? rt_str_between(text, index, index + 1) : rt_str_at_slow(task, site, text, index);
}

}  // namespace millrace::rt
