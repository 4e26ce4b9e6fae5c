#include "runtime/values/parse_number.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string_view>

namespace millrace::rt {
namespace {

bool isSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && isSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
  return text;
}

/// What from_chars takes: no spaces and no plus sign.
std::string_view bareNumber(Str text) {
  std::string_view number = trimmed(text.view());
  if (number.starts_with('+') && !number.starts_with("+-")) number.remove_prefix(1);
  return number;
}

bool spells(std::string_view text, std::string_view lowerCaseWord) {
  return std::ranges::equal(text, lowerCaseWord, [](char c, char letter) { return (c | 0x20) == letter; });
}

}  // namespace

bool rt_parse_any_int(Str text, std::int64_t& result) {
  const std::string_view number = bareNumber(text);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), value);
  if (error != std::errc() || end != number.end()) return false;
  result = value;
  return true;
}

[[gnu::flatten]] bool rt_parse_any_float(Str text, double& result) {
  const std::string_view number = bareNumber(text);
  double value = 0;
  const auto [end, error] = fast_float::from_chars(number.begin(), number.end(), value);
  const bool underflows = error == std::errc::result_out_of_range && !std::isinf(value);
  // C's `nan(payload)` is not a number to anyone else.
  if ((error != std::errc() && !underflows) || end != number.end() || number.ends_with(')')) return false;
  result = value;
  return true;
}

bool rt_parse_any_bool(Str text, bool& result) {
  const std::string_view word = trimmed(text.view());
  const bool isTrue = spells(word, "true");
  if (!isTrue && !spells(word, "false")) return false;
  result = isTrue;
  return true;
}

}  // namespace millrace::rt
