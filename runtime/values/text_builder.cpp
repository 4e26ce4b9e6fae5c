#include "runtime/values/text_builder.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <new>
#include <string>

#include "runtime/values/json_text.h"
#include "runtime/values/text.h"
#include "runtime/values/write_number.h"

namespace millrace::rt {
namespace {

constexpr auto kMaxSize = static_cast<std::size_t>(Str::kMaxSize);

constexpr std::size_t kChunk = 16;

[[noreturn]] void raiseTooLong() {
  throw JobError("a string cannot be longer than " + std::to_string(kMaxSize) + " bytes");
}

bool hasRoom(Str text, std::size_t extra) {
  if (!text.isOwned() || !text.owner()->isUnique()) return false;
  const std::size_t capacity = static_cast<std::size_t>(text.owner()->bytes) - text.ownerOffset;
  return extra <= std::min(capacity, kMaxSize) - text.size;
}

/// A copy of `text` with room for `extra` more bytes, and for doubling.
Str grown(Task& task, Str text, std::size_t extra) {
  if (extra > kMaxSize - text.size) raiseTooLong();
  // A string that grows once is likely to grow again.
  constexpr std::size_t kLeastRoom = 48;
  Str copy =
      allocateText(task, std::min(std::max({text.size + extra, 2 * std::size_t{text.size}, kLeastRoom}), kMaxSize));
  std::memcpy(writableData(copy), text.data, text.size);
  copy.size = text.size;
  return copy;
}

}  // namespace

Str emptyText() {
  static constexpr std::array<char, kPadding> kPaddingOnly{};
  return {.data = kPaddingOnly.data(), .size = 0, .ownerOffset = 0};
}

Str allocateText(Task& task, std::size_t size) {
  if (size > kMaxSize) raiseTooLong();
  const std::size_t bytes = Heap::usableSize(sizeof(Object) + ((size + 15) & ~std::size_t{15}));
  auto* owner = new (task.heap.allocate(bytes)) Object{.references = 1, .bytes = static_cast<std::int64_t>(bytes)};
  return {.data = reinterpret_cast<const char*>(owner + 1),
          .size = static_cast<std::uint32_t>(size),
          .ownerOffset = sizeof(Object)};
}

Str copyText(Task& task, std::string_view bytes) {
  const Str text = allocateText(task, bytes.size());
  std::ranges::copy(bytes, writableData(text));
  return text;
}

char* reserveText(Task& task, Str& text, std::size_t extra) {
  if (!hasRoom(text, extra)) {
    const Str old = text;
    text = grown(task, old, extra);
    rt_str_release(task, old);
  }
  return writableData(text) + text.size;
}

void appendText(Task& task, Str& text, std::string_view more) {
  if (more.empty()) return;
  const Str old = text;
  const bool moves = !hasRoom(old, more.size());
  if (moves) text = grown(task, old, more.size());
  std::memcpy(writableData(text) + text.size, more.data(), more.size());
  endTextAt(text, text.data + text.size + more.size());
  // Last, because `more` may lie in the old bytes.
  if (moves) rt_str_release(task, old);
}

void appendRepeated(Task& task, Str& text, std::string_view piece, std::int64_t count) {
  if (count <= 0 || piece.empty()) return;
  std::size_t total = 0;
  if (__builtin_mul_overflow(piece.size(), count, &total)) raiseTooLong();
  char* out = reserveText(task, text, total);
  std::ranges::copy(piece, out);
  for (std::size_t done = piece.size(); done < total; done *= 2) {
    std::memcpy(out + done, out, std::min(done, total - done));
  }
  endTextAt(text, out + total);
}

Str rt_str_copy(Task& task, Str text) {
  if (text.size > 16) return copyText(task, text.view());
  Str copy = allocateText(task, 16);
  std::memcpy(writableData(copy), text.data, 16);
  copy.size = text.size;
  return copy;
}

void rt_text_append(Task& task, Str& text, Str more) {
  // Whole chunks are copied, which takes no branch on the length.
  const std::size_t padded = more.size <= kChunk ? kChunk : 2 * kChunk;
  if (more.size > 2 * kChunk || !hasRoom(text, padded)) [[unlikely]] {
    appendText(task, text, more.view());
    return;
  }
  char* end = writableData(text) + text.size;
  // The last chunk goes first, as `more` may be the end of `text`.
  std::memmove(end + padded - kChunk, more.data + padded - kChunk, kChunk);
  std::memmove(end, more.data, kChunk);
  endTextAt(text, end + more.size);
}

void rt_text_append_int(Task& task, Str& text, std::int64_t value) {
  endTextAt(text, rt_write_int(reserveText(task, text, kMaxNumberBytes), value));
}

void rt_text_append_float(Task& task, Str& text, double value) {
  endTextAt(text, rt_write_float(reserveText(task, text, kMaxNumberBytes), value));
}

void rt_text_append_json(Task& task, Str& text, Str more) {
  rt_str_retain(more);  // It may be `text` itself.
  // By pieces, so that `text` need not grow by six times the whole.
  constexpr std::int64_t kPiece = 256;
  std::array<char, (kPiece * kMaxJsonEscapeBytes) + kPadding + 2> room;
  room[0] = '"';
  char* out = room.data() + 1;
  for (std::int64_t done = 0;; done += kPiece, out = room.data()) {
    const bool isLast = done + kPiece >= more.size;
    out = writeJsonCharacters(out, borrow(more, done, isLast ? more.size : done + kPiece));
    if (isLast) *out++ = '"';
    rt_text_append(task, text, {.data = room.data(), .size = static_cast<std::uint32_t>(out - room.data())});
    if (isLast) break;
  }
  rt_str_release(task, more);
}

}  // namespace millrace::rt
