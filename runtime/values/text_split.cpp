#include "runtime/values/text_split.h"

#include <utility>

#include "runtime/values/text_search.h"
#include "runtime/values/unicode.h"

namespace millrace::rt {
namespace {

/// `test` gets the start of each character.
std::int64_t skipWhile(Str text, std::int64_t from, auto test) {
  while (std::cmp_less(from, text.size) && test(text.data + from)) from = rt_str_next_offset(text, from);
  return from;
}

std::int64_t skipBackWhile(Str text, std::int64_t end, auto test) {
  while (end > 0) {
    const char* const start = previousCharacter(text.data + end);
    if (!test(start)) break;
    end = start - text.data;
  }
  return end;
}

bool isSpaceAt(const char* start) { return unicode::isSpace(characterAt(start)); }

}  // namespace

std::uint64_t rt_wide_space_mask(Str text, std::int64_t block) {
  const char* const bytes = text.data + block;
  const auto bitsOfSpaceAt = [](const char* start) { return isSpaceAt(start) ? lowBits(characterBytes(*start)) : 0; };
  std::uint64_t spaces = 0;
  if (isContinuation(*bytes)) {
    const char* const start = previousCharacter(bytes);
    spaces = bitsOfSpaceAt(start) >> static_cast<unsigned>(bytes - start);
  }
  // The second byte rules out kana and Vietnamese letters, which would otherwise all be candidates.
  const ByteVector<64> first(bytes);
  const ByteVector<64> second(bytes + 1);
  std::uint64_t candidates = first.equalTo(0xC2) | first.equalTo(0xE2) | (first.equalTo(0xE1) & second.equalTo(0x9A)) |
                             (first.equalTo(0xE3) & second.equalTo(0x80));
  candidates &= lowBits(static_cast<std::uint64_t>(text.size - block));
  for (; candidates != 0; candidates &= candidates - 1) {
    const auto position = static_cast<unsigned>(std::countr_zero(candidates));
    spaces |= bitsOfSpaceAt(bytes + position) << position;
  }
  return spaces;
}

std::int64_t rt_str_skip(Str text, std::int64_t from, bool spaces) {
  return skipWhile(text, from, [&](const char* start) { return isSpaceAt(start) == spaces; });
}

std::int64_t rt_str_skip_back(Str text, std::int64_t end, bool spaces) {
  return skipBackWhile(text, end, [&](const char* start) { return isSpaceAt(start) == spaces; });
}

Str rt_str_strip_slow(Str text) {
  const std::int64_t end = skipBackWhile(text, text.size, isSpaceAt);
  return rt_str_between(text, skipWhile(borrow(text, 0, end), 0, isSpaceAt), end);
}

Str rt_str_strip_characters(Str text, Str characters, bool front, bool back) {
  const auto isListed = [&](const char* start) {
    const std::int64_t offset = start - text.data;
    return rt_str_contains(characters, borrow(text, offset, rt_str_next_offset(text, offset)));
  };
  const std::int64_t end = back ? skipBackWhile(text, text.size, isListed) : text.size;
  return rt_str_between(text, front ? skipWhile(borrow(text, 0, end), 0, isListed) : 0, end);
}

std::int64_t rt_str_line_end(Str text, std::int64_t from) {
  for (std::int64_t block = from; std::cmp_less(block, text.size); block += 32) {
    const ByteVector<32> bytes(text.data + block);
    std::uint64_t candidates = bytes.between('\n', 0x1E) | bytes.equalTo(0xC2) | bytes.equalTo(0xE2);
    candidates &= lowBits(static_cast<std::uint64_t>(text.size - block));
    for (; candidates != 0; candidates &= candidates - 1) {
      const std::int64_t offset = block + std::countr_zero(candidates);
      if (unicode::isLineBreak(characterAt(text.data + offset))) return offset;
    }
  }
  return text.size;
}

std::int64_t rt_str_next_line(Str text, std::int64_t lineEnd) {
  if (std::cmp_equal(lineEnd, text.size)) return lineEnd;
  return borrow(text, lineEnd, text.size).view().starts_with("\r\n") ? lineEnd + 2 : rt_str_next_offset(text, lineEnd);
}

}  // namespace millrace::rt
