#include "runtime/values/text.h"

#include <simdutf.h>

#include <optional>
#include <utility>

#include "runtime/values/list.h"

namespace millrace::rt {
namespace {

constexpr int kBlock = 64;

/// A bit for each character that starts among the first `size` bytes of a block.
std::uint64_t characterStarts(const char* block, std::int64_t size) {
  return ~ByteVector<kBlock>(block).continuations() & lowBits(static_cast<std::uint64_t>(size));
}

/// Where the set bit is that has `rank` others below it.
int selectBit(std::uint64_t bits, std::int64_t rank) {
  if (std::countr_one(bits) > rank) return static_cast<int>(rank);
  for (; rank > 0; --rank) bits &= bits - 1;
  return std::countr_zero(bits);
}

/// The offset of the character at `index`, if there is one. It reads only the text that `index` counts over.
std::optional<std::int64_t> findCharacter(Str text, std::int64_t index) {
  if (index >= 0) {
    for (std::int64_t begin = 0; std::cmp_less(begin, text.size); begin += kBlock) {
      const std::uint64_t starts = characterStarts(text.data + begin, text.size - begin);
      if (index < std::popcount(starts)) return begin + selectBit(starts, index);
      index -= std::popcount(starts);
    }
    return std::nullopt;
  }
  if (index == -1 && text.size != 0) return previousCharacter(text.data + text.size) - text.data;
  for (std::int64_t end = text.size; end > 0; end -= kBlock) {
    const std::int64_t begin = std::max<std::int64_t>(end - kBlock, 0);
    const std::uint64_t starts = characterStarts(text.data + begin, end - begin);
    index += std::popcount(starts);
    if (index >= 0) return begin + selectBit(starts, index);
  }
  return std::nullopt;
}

}  // namespace

std::int64_t rt_str_length_slow(Str text) {
  if (text.size <= kBlock) return std::popcount(characterStarts(text.data, text.size));
  return static_cast<std::int64_t>(simdutf::count_utf8(text.data, text.size));
}

std::int64_t rt_str_offset_slow(Str text, std::int64_t index) {
  return findCharacter(text, index).value_or(index < 0 ? 0 : text.size);
}

Str rt_str_at_slow(Task& /*task*/, Site site, Str text, std::int64_t index) {
  const std::optional<std::int64_t> offset = findCharacter(text, index);
  if (!offset) raiseIndexError(site, index, rt_str_length(text));
  return rt_str_between(text, *offset, rt_str_next_offset(text, *offset));
}

}  // namespace millrace::rt
