#include "runtime/columns/json_scalar.h"

#include <algorithm>
#include <array>
#include <optional>

#include "runtime/json/strings.h"
#include "runtime/time/time_text.h"
#include "runtime/values/parse_number.h"

namespace millrace::rt::json {

namespace {

using Kind = Scalar::Kind;

constexpr auto kStringWrappers = std::to_array<std::pair<std::string_view, Kind>>({{"$numberInt", Kind::Number},
                                                                                   {"$numberLong", Kind::Number},
                                                                                   {"$numberDouble", Kind::Double},
                                                                                   {"$oid", Kind::String},
                                                                                   {"$date", Kind::Time},
                                                                                   {"$numberDecimal", Kind::Decimal},
                                                                                   {"$uuid", Kind::String},
                                                                                   {"$symbol", Kind::String}});

Scalar scanEscaped(Str text, std::int64_t at, TextArena& arena) {
  const Stop stop = scanString(text, at);
  if (stop.expected != nullptr) throw Malformed();
  char* end = unescapeString(text, at, arena.reserve(static_cast<std::size_t>(stop.at - at)));
  return {.kind = Kind::String, .text = borrowed(arena.commit(end)), .next = rt_json_spaces(text, stop.at)};
}

std::optional<Scalar> unwrap(Str text, std::int64_t at, TextArena& arena, bool isInDate = false);

/// Milliseconds since 1970, bare or as a `$numberLong`.
std::optional<Scalar> scanMillis(Str text, std::int64_t at, TextArena& arena) {
  std::optional<Scalar> value = text.data[at] == '{' ? unwrap(text, at, arena, true) : scanScalar(text, at, arena);
  std::int64_t micros = 0;
  if (!value || value->kind != Kind::Number || !rt_parse_int(value->text, micros)) return std::nullopt;
  if (!__builtin_mul_overflow(micros, 1000, &micros) && calendar::isTimestamp(micros)) {
    value->kind = Kind::Time;
    value->text = borrowed(arena.commit(rt_write_timestamp(arena.reserve(kPadding), micros)));
  }
  return value;
}

/// The string `base64` of an object that has only that and a `subType`.
std::optional<Scalar> scanBinary(Str text, std::int64_t at, TextArena& arena) {
  if (!rt_json_is(text, at, '{')) return std::nullopt;
  std::optional<Scalar> bytes;
  bool hasOthers = false;
  const std::int64_t next = forEachItem(text, at, '}', [&](std::int64_t member) {
    const Scalar key = scanKey(text, member, arena);
    hasOthers = hasOthers || (key.text.view() != "base64" && key.text.view() != "subType");
    if (key.text.view() == "base64" && rt_json_is(text, key.next, '"')) bytes = scanStringScalar(text, key.next, arena);
    return skipValue(text, key.next);
  });
  if (!bytes || hasOthers) return std::nullopt;
  bytes->next = next;
  return bytes;
}

/// Nothing if the object at `at` is an ordinary one.
std::optional<Scalar> unwrap(Str text, std::int64_t at, TextArena& arena, bool isInDate) {
  at = rt_json_pass(text, at);
  if (!rt_json_is(text, at, '"') || !rt_json_is(text, at + 1, '$')) return std::nullopt;
  const auto [ignored, key, inside] = scanKey(text, at, arena);
  std::optional<Scalar> value;
  if (rt_json_is(text, inside, '"')) {
    const auto* wrapper = std::ranges::find(kStringWrappers, key.view(), [](const auto& each) { return each.first; });
    if (wrapper == kStringWrappers.end()) return std::nullopt;
    value = scanStringScalar(text, inside, arena);
    value->kind = wrapper->second;
  } else if (key.view() == "$date" && !isInDate) {
    value = scanMillis(text, inside, arena);
  } else if (key.view() == "$binary") {
    value = scanBinary(text, inside, arena);
  } else if (key.view() == "$undefined") {
    value = {.kind = Kind::Null, .text = borrow(text, at, at), .next = skipValue(text, inside)};
  }
  if (!value || !rt_json_is(text, value->next, '}')) return std::nullopt;
  value->next = rt_json_pass(text, value->next);
  return value;
}

}  // namespace

Scalar scanAnyScalar(Str text, std::int64_t at, TextArena& arena) {
  const auto token = [&](Kind kind, std::int64_t end) {
    return Scalar{.kind = kind, .text = borrow(text, at, end), .next = rt_json_spaces(text, end)};
  };
  const auto word = [&](Kind kind, std::string_view spelling) {
    if (!borrow(text, at, text.size).view().starts_with(spelling)) throw Malformed();
    return token(kind, at + std::ssize(spelling));
  };
  switch (at < text.size ? text.data[at] : '\0') {
    case '"': return scanEscaped(text, at, arena);
    case '[': return token(Kind::Array, at);
    case '{': return unwrap(text, at, arena).value_or(token(Kind::Object, at));
    case 'n': return word(Kind::Null, "null");
    case 't': return word(Kind::Bool, "true");
    case 'f': return word(Kind::Bool, "false");
    default: break;
  }
  const std::int64_t end = at < text.size ? rt_json_number_end(text, at) : kNoToken;
  if (end == kNoToken) throw Malformed();
  return token(Kind::Number, end);
}

Scalar scanWhole(Str text, std::int64_t at, TextArena& arena) {
  const std::int64_t next = skipValue(text, at);
  Str whole = borrow(text, at, next);
  if (std::ranges::any_of(whole.view(), [](unsigned char byte) { return byte <= ' '; })) {
    char* out = arena.reserve(whole.size);
    while (at < next) {
      const std::int64_t end = text.data[at] == '"' ? scanString(text, at).at : at + 1;
      out = std::copy(text.data + at, text.data + end, out);
      at = rt_json_spaces(text, end);
    }
    whole = borrowed(arena.commit(out));
  }
  return {.kind = Kind::String, .text = whole, .next = next};
}

}  // namespace millrace::rt::json
