#include "runtime/values/text_search.h"

#include <cstring>
#include <optional>
#include <string>
#include <utility>

namespace millrace::rt {
namespace {

/// Up to this size a part is compared at each candidate place. Longer ones could make that quadratic.
constexpr std::uint32_t kShortPart = 32;

std::size_t findLongPart(std::string_view text, std::string_view part) {
  const void* found = memmem(text.data(), text.size(), part.data(), part.size());
  return found == nullptr ? std::string_view::npos
                          : static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

/// Searches reversed copies of ever longer tails, since the C library has no linear search from the back.
std::size_t findLastLongPart(std::string_view text, std::string_view part) {
  const std::string reversedPart(part.rbegin(), part.rend());
  for (std::size_t tail = 2 * part.size();; tail *= 2) {
    const std::string reversedTail(text.rbegin(),
                                   text.rbegin() + static_cast<std::ptrdiff_t>(std::min(tail, text.size())));
    const std::size_t found = findLongPart(reversedTail, reversedPart);
    if (found != std::string_view::npos) return text.size() - found - part.size();
    if (tail >= text.size()) return std::string_view::npos;
  }
}

struct Window {
  std::int64_t begin;
  std::int64_t end;
};

/// The offsets of `text[start:end]`; nothing where even an empty part would not be found.
std::optional<Window> windowOf(Str text, std::int64_t start, std::int64_t end) {
  const Window window{.begin = rt_str_offset(text, start), .end = rt_str_offset(text, end)};
  if (window.begin > window.end || (std::cmp_equal(window.begin, text.size) && start > rt_str_length(text)))
    return std::nullopt;
  return window;
}

std::int64_t indexOf(Str text, std::int64_t offset) { return rt_str_length(borrow(text, 0, offset)); }

}  // namespace

std::int64_t rt_str_search_slow(Str text, Str part, std::int64_t from) {
  if (part.size == 0) return from;
  if (part.size > kShortPart) {
    const std::size_t found = findLongPart(borrow(text, from, text.size).view(), part.view());
    return found == std::string_view::npos ? text.size : from + static_cast<std::int64_t>(found);
  }
  const std::int64_t lastByte = part.size - 1;
  const std::int64_t places = text.size - lastByte;
  for (std::int64_t block = from; block < places; block += 32) {
    std::uint64_t candidates = ByteVector<32>(text.data + block).equalTo(part.data[0]) &
                               ByteVector<32>(text.data + block + lastByte).equalTo(part.data[lastByte]) &
                               lowBits(static_cast<std::uint64_t>(places - block));
    for (; candidates != 0; candidates &= candidates - 1) {
      const std::int64_t offset = block + std::countr_zero(candidates);
      if (sameBytes(text.data + offset, part.data, part.size)) return offset;
    }
  }
  return text.size;
}

std::int64_t rt_str_search_back(Str text, Str part, std::int64_t end) {
  const std::string_view searched = borrow(text, 0, end).view();
  const std::size_t found =
      part.size > kShortPart ? findLastLongPart(searched, part.view()) : searched.rfind(part.view());
  return found == std::string_view::npos ? -1 : static_cast<std::int64_t>(found);
}

std::int64_t rt_str_find(Str text, Str part, std::int64_t start, std::int64_t end) {
  const std::optional<Window> window = windowOf(text, start, end);
  if (!window) return -1;
  const std::int64_t offset = rt_str_search(borrow(text, 0, window->end), part, window->begin);
  return offset + part.size <= window->end ? indexOf(text, offset) : -1;
}

std::int64_t rt_str_rfind(Str text, Str part, std::int64_t start, std::int64_t end) {
  const std::optional<Window> window = windowOf(text, start, end);
  if (!window) return -1;
  const Str searched = borrow(text, window->begin, window->end);
  const std::int64_t offset = rt_str_search_back(searched, part, searched.size);
  return offset < 0 ? -1 : indexOf(text, window->begin + offset);
}

std::int64_t rt_str_count(Str text, Str part, std::int64_t start, std::int64_t end) {
  const std::optional<Window> window = windowOf(text, start, end);
  if (!window) return 0;
  const Str searched = borrow(text, window->begin, window->end);
  if (part.size == 0) return rt_str_length(searched) + 1;
  std::int64_t count = 0;
  for (std::int64_t offset = rt_str_search(searched, part, 0); std::cmp_less(offset, searched.size);
       offset = rt_str_search(searched, part, offset + part.size)) {
    ++count;
  }
  return count;
}

}  // namespace millrace::rt
