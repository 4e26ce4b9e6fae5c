#include "runtime/json/tokens.h"

#include <string_view>

#include "runtime/json/walker.h"
#include "runtime/values/ascii.h"

namespace millrace::rt {
namespace {

std::int64_t digitsEnd(Str text, std::int64_t at) {
  while (at < text.size && ascii::isDigit(text.data[at])) ++at;
  return at;
}

}  // namespace

std::int64_t rt_json_any_spaces(Str text, std::int64_t at) {
  for (; at < text.size; at += json::kWidth) {
    const ByteVector<json::kWidth> bytes(text.data + at);
    const int count = std::countr_one(bytes.equalTo(' ') | bytes.between('\t', '\n') | bytes.equalTo('\r'));
    if (count < json::kWidth) return std::min<std::int64_t>(at + count, text.size);
  }
  return text.size;
}

// A point or an `e` that no digit follows is left over, for whatever wants the next token to refuse.
std::int64_t rt_json_any_number_end(Str text, std::int64_t at) {
  const auto is = [&](std::int64_t offset, char byte) { return rt_json_is(text, offset, byte); };
  const std::int64_t first = at + (is(at, '-') ? 1 : 0);
  std::int64_t end = is(first, '0') ? first + 1 : digitsEnd(text, first);
  if (end == first) {
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (borrow(text, at, text.size).view().starts_with(word)) return at + std::ssize(word);
    }
    return json::kNoToken;
  }
  const auto takeDigitsFrom = [&](std::int64_t start) {
    if (const std::int64_t last = digitsEnd(text, start); last != start) end = last;
  };
  if (is(end, '.')) takeDigitsFrom(end + 1);
  if (is(end, 'e') || is(end, 'E')) takeDigitsFrom(end + (is(end + 1, '+') || is(end + 1, '-') ? 2 : 1));
  return end;
}

Str rt_json_any_key(Task& task, Str text, std::int64_t at, std::int64_t& next) {
  Str key{};
  next = rt_json_string(task, key, text, at);
  next = rt_json_is(text, next, ':') ? rt_json_pass(text, next) : json::kNoToken;
  return key;
}

std::int64_t rt_json_skip(Str text, std::int64_t at) {
  json::NoTrail trail;
  const json::Stop stop = json::Walker(text, at, trail).run();
  return stop.expected == nullptr ? stop.at : json::kNoToken;
}

}  // namespace millrace::rt
