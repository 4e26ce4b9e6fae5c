#pragma once

#include <cstdint>

#include "runtime/columns/cell.h"
#include "runtime/columns/text_arena.h"
#include "runtime/json/tokens.h"

namespace millrace::rt::json {

/// Thrown for text that is not JSON. syntaxFault() can say why.
struct Malformed : std::exception {};

/// The value at some place in a text, with the wrappers of MongoDB's Extended JSON taken off.
struct Scalar {
  enum class Kind : std::uint8_t {
    Null,
    Bool,
    /// A bare number, `$numberInt` or `$numberLong`.
    Number,
    Double,
    Decimal,
    /// Also `$oid`, `$uuid`, `$symbol`, and the base64 of `$binary`.
    String,
    /// A `$date`, in ISO 8601 if it can be.
    Time,
    /// These two have not been passed, and have no text.
    Array,
    Object,
  };

  Kind kind;
  Str text;
  /// The offset of the next token.
  std::int64_t next;
};

/// These throw Malformed. Any text that they make is put in `arena`.
[[nodiscard]] Scalar scanAnyScalar(Str text, std::int64_t at, TextArena& arena);

/// `text.data[at]` is a quote.
[[nodiscard, gnu::always_inline]] inline Scalar scanStringScalar(Str text, std::int64_t at, TextArena& arena) {
  const std::int64_t end = plainEnd(text, at + 1);
  if (!rt_json_is(text, end, '"')) [[unlikely]]
    return scanAnyScalar(text, at, arena);
  return {.kind = Scalar::Kind::String, .text = borrow(text, at + 1, end), .next = rt_json_pass(text, end)};
}

[[nodiscard, gnu::always_inline]] inline Scalar scanScalar(Str text, std::int64_t at, TextArena& arena) {
  const char first = text.data[at];
  if (first == '"') return scanStringScalar(text, at, arena);
  if (first <= '9' && first >= '-') {
    if (const std::int64_t end = rt_json_number_end(text, at); end != kNoToken) [[likely]]
      return {.kind = Scalar::Kind::Number, .text = borrow(text, at, end), .next = rt_json_spaces(text, end)};
  }
  return scanAnyScalar(text, at, arena);
}

/// Passes `byte`.
[[gnu::always_inline]] inline std::int64_t take(Str text, std::int64_t at, char byte) {
  if (!rt_json_is(text, at, byte)) throw Malformed();
  return rt_json_pass(text, at);
}

/// A key, with `next` past its colon.
[[nodiscard, gnu::always_inline]] inline Scalar scanKey(Str text, std::int64_t at, TextArena& arena) {
  if (!rt_json_is(text, at, '"')) throw Malformed();
  Scalar key = scanStringScalar(text, at, arena);
  key.next = take(text, key.next, ':');
  return key;
}

/// Passes any value.
[[nodiscard, gnu::always_inline]] inline std::int64_t skipValue(Str text, std::int64_t at) {
  if (text.data[at] == '"') {
    if (const std::int64_t end = plainEnd(text, at + 1); rt_json_is(text, end, '"')) [[likely]]
      return rt_json_pass(text, end);
  } else if (text.data[at] <= '9') {
    if (const std::int64_t end = rt_json_number_end(text, at); end != kNoToken) [[likely]]
      return rt_json_spaces(text, end);
  }
  const std::int64_t next = rt_json_skip(text, at);
  if (next == kNoToken) throw Malformed();
  return next;
}

/// Calls `each` with the offset of what lies between the commas of the array or object at `at`. Both give the next
/// token's.
template <typename Each>
[[gnu::always_inline]] inline std::int64_t forEachItem(Str text, std::int64_t at, char closer, const Each& each) {
  at = rt_json_pass(text, at);
  if (rt_json_is(text, at, closer)) return rt_json_pass(text, at);
  for (at = each(at); rt_json_is(text, at, ',');) at = each(rt_json_pass(text, at));
  return take(text, at, closer);
}

/// The text of any value, without the spaces between its tokens.
[[nodiscard]] Scalar scanWhole(Str text, std::int64_t at, TextArena& arena);

}  // namespace millrace::rt::json
