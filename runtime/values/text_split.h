#pragma once

// Finding white space and line breaks, by Python's definitions. Offsets are as in text.h.

#include "runtime/values/text.h"

namespace millrace::rt {

/// The bits of rt_space_mask() for spaces that are not ASCII.
MR_EXPORT std::uint64_t rt_wide_space_mask(Str text, std::int64_t block);

/// A bit for each of the 64 bytes from `block` on, which is set if it belongs to a space or lies past the end.
/// `block` is at most the size of `text`. `previous` is the mask of the block before, or -1 for the first.
MR_INLINE std::int64_t rt_space_mask(Str text, std::int64_t block, std::int64_t previous) {
  const ByteVector<64> bytes(text.data + block);
  const std::uint64_t inText = lowBits(static_cast<std::uint64_t>(text.size - block));
  std::uint64_t spaces = bytes.between('\t', '\r') | bytes.between(0x1C, ' ') | ~inText;
  // Every wide space starts with one of these bytes, perhaps at the end of the block before.
  const std::uint64_t leads = bytes.equalTo(0xC2) | bytes.between(0xE1, 0xE3);
  const auto carried =
      static_cast<std::uint64_t>(isContinuation(text.data[block])) & (static_cast<std::uint64_t>(previous) >> 63U);
  if (((leads | carried) & inText) != 0) [[unlikely]]
    spaces |= rt_wide_space_mask(text, block);
  return static_cast<std::int64_t>(spaces);
}

/// Gives each byte the bit of the byte before it.
MR_INLINE std::int64_t rt_mask_follow(std::int64_t mask, std::int64_t previous) {
  return static_cast<std::int64_t>((static_cast<std::uint64_t>(mask) << 1U) |
                                   (static_cast<std::uint64_t>(previous) >> 63U));
}

/// The offset of the first byte of `block` that has a bit in `mask`.
MR_INLINE std::int64_t rt_mask_first(std::int64_t mask, std::int64_t block) {
  return block + std::countr_zero(static_cast<std::uint64_t>(mask));
}

MR_INLINE std::int64_t rt_mask_drop_first(std::int64_t mask) {
  const auto bits = static_cast<std::uint64_t>(mask);
  return static_cast<std::int64_t>(bits & (bits - 1));
}

/// The offset at which the run of spaces, or else of other characters, ends that starts at `from`.
MR_EXPORT std::int64_t rt_str_skip(Str text, std::int64_t from, bool spaces);
/// The offset at which such a run starts that ends at `end`.
MR_EXPORT std::int64_t rt_str_skip_back(Str text, std::int64_t end, bool spaces);

MR_EXPORT Str rt_str_strip_slow(Str text);

MR_INLINE Str rt_str_strip(Str text) {
  const auto isVisibleAscii = [](char byte) { return static_cast<signed char>(byte) > ' '; };
  if (text.size == 0 || (isVisibleAscii(text.data[0]) && isVisibleAscii(text.data[text.size - 1]))) return share(text);
  return rt_str_strip_slow(text);
}

/// `text` less any of `characters` at the chosen ends.
MR_EXPORT Str rt_str_strip_characters(Str text, Str characters, bool front, bool back);

/// The offset of the first line break at or after `from`, or the size of `text`.
MR_EXPORT std::int64_t rt_str_line_end(Str text, std::int64_t from);
/// The offset after the line break, if any, at `lineEnd`.
MR_EXPORT std::int64_t rt_str_next_line(Str text, std::int64_t lineEnd);

}  // namespace millrace::rt
