#pragma once

// Classes of ASCII characters, in no locale, and taking them from the front of a text.

#include <algorithm>
#include <string_view>

namespace millrace::rt::ascii {

constexpr bool isSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool isAlphanumeric(char c) { return isDigit(c) || isLetter(c); }

/// The value of a hexadecimal digit in either case, or -1.
constexpr int hexValue(char c) {
  if (isDigit(c)) return c - '0';
  if (c >= 'a' && c <= 'f') return c - 'a' + 10;
  return c >= 'A' && c <= 'F' ? c - 'A' + 10 : -1;
}

/// Takes the first character if it is one of `choices`. Otherwise gives 0.
constexpr char takeOneOf(std::string_view& text, std::string_view choices) {
  if (text.empty() || !choices.contains(text.front())) return 0;
  const char taken = text.front();
  text.remove_prefix(1);
  return taken;
}

/// As many as there are.
constexpr std::string_view takeDigits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, [](char c) { return isDigit(c); }));
  text.remove_prefix(digits.size());
  return digits;
}

}  // namespace millrace::rt::ascii
