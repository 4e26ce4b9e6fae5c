#include "runtime/json/strings.h"

#include <charconv>
#include <optional>
#include <string_view>

#include "runtime/json/tokens.h"
#include "runtime/values/text_builder.h"
#include "runtime/values/utf8.h"

namespace millrace::rt {
namespace {

constexpr std::size_t kUnitBytes = 6;
constexpr char32_t kHighSurrogates = 0xD800;
constexpr char32_t kLowSurrogates = 0xDC00;
constexpr char32_t kSurrogateCount = 0x400;

struct Escape {
  char32_t character = 0;
  std::int64_t size = 0;
  /// Set if it is not valid.
  const char* expected = nullptr;
};

/// The UTF-16 unit of the `\uXXXX` that starts `rest`.
std::optional<char32_t> readUnit(std::string_view rest) {
  if (rest.size() < kUnitBytes || !rest.starts_with("\\u")) return std::nullopt;
  std::uint16_t unit = 0;
  const char* end = rest.data() + kUnitBytes;
  return std::from_chars(rest.data() + 2, end, unit, 16).ptr == end ? std::optional<char32_t>(unit) : std::nullopt;
}

/// `rest` starts with a backslash.
Escape readEscape(std::string_view rest) {
  switch (rest.size() < 2 ? '\0' : rest[1]) {
    case '"':
    case '\\':
    case '/': return {.character = static_cast<char32_t>(rest[1]), .size = 2};
    case 'b': return {.character = '\b', .size = 2};
    case 'f': return {.character = '\f', .size = 2};
    case 'n': return {.character = '\n', .size = 2};
    case 'r': return {.character = '\r', .size = 2};
    case 't': return {.character = '\t', .size = 2};
    default: break;
  }
  const auto first = readUnit(rest);
  if (!first) return {.expected = R"(an escape such as \n, \\ or \u00e9)"};
  if (*first - kHighSurrogates >= 2 * kSurrogateCount) return {.character = *first, .size = kUnitBytes};
  const char32_t high = *first - kHighSurrogates;
  const char32_t low = readUnit(rest.substr(kUnitBytes)).value_or(0) - kLowSurrogates;
  if (high >= kSurrogateCount || low >= kSurrogateCount) return {.expected = "both halves of a surrogate pair"};
  return {.character = 0x10000 + (high * kSurrogateCount) + low, .size = 2 * kUnitBytes};
}

Escape escapeAt(Str text, std::int64_t at) { return readEscape(borrow(text, at, text.size).view()); }

}  // namespace

json::Stop json::scanString(Str text, std::int64_t at) {
  for (++at;;) {
    at = plainEnd(text, at);
    if (at >= text.size) return {.at = text.size, .expected = "the quote that ends a string"};
    if (text.data[at] == '"') return {.at = at + 1};
    if (text.data[at] != '\\') return {.at = at, .expected = "an escape in place of a control character"};
    const Escape escape = escapeAt(text, at);
    if (escape.expected != nullptr) return {.at = at, .expected = escape.expected};
    at += escape.size;
  }
}

char* json::unescapeString(Str text, std::int64_t at, char* out) {
  for (++at;;) {
    const std::int64_t end = plainEnd(text, at);
    out = std::copy(text.data + at, text.data + end, out);
    if (text.data[end] == '"') return out;
    const Escape escape = escapeAt(text, end);
    out = writeCharacter(out, escape.character);
    at = end + escape.size;
  }
}

Str rt_json_any_string(Task& task, Str text, std::int64_t at, std::int64_t& next) {
  next = json::kNoToken;
  if (!rt_json_is(text, at, '"')) return emptyText();
  const json::Stop stop = json::scanString(text, at);
  if (stop.expected != nullptr) return emptyText();
  next = rt_json_spaces(text, stop.at);

  Str result = allocateText(task, static_cast<std::size_t>(stop.at - at - 2));
  endTextAt(result, json::unescapeString(text, at, writableData(result)));
  return result;
}

}  // namespace millrace::rt
