#pragma once

// What a character is, by the definitions that Python's string methods use.

#include <array>
#include <cstddef>
#include <cstdint>

namespace millrace::rt::unicode {

constexpr bool isSpace(char32_t c) {
  if (c < 0x80) return (c >= '\t' && c <= '\r') || (c >= 0x1C && c <= ' ');
  return c == 0x85 || c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) || c == 0x2028 || c == 0x2029 ||
         c == 0x202F || c == 0x205F || c == 0x3000;
}

constexpr bool isLineBreak(char32_t c) {
  return (c >= '\n' && c <= '\r') || (c >= 0x1C && c <= 0x1E) || c == 0x85 || c == 0x2028 || c == 0x2029;
}

bool isLetter(char32_t c);
/// A digit of some script's base-ten numbers.
bool isDecimal(char32_t c);
/// Also `²`, `①` and the like.
bool isDigit(char32_t c);
/// Also `½`, `Ⅷ`, `三` and the like.
bool isNumeric(char32_t c);
bool isPrintable(char32_t c);

bool isLower(char32_t c);
bool isUpper(char32_t c);
/// A pair of letters in one character, of which the first is a capital: `ǅ`.
bool isTitle(char32_t c);
bool isCased(char32_t c);
/// Accents, apostrophes and the like, which do not end a word when its case is changed.
bool isCaseIgnorable(char32_t c);

enum class Case : std::uint8_t { Lower, Upper, Title, Folded };

/// What one character becomes in another case: `ß` in upper case is `SS`.
struct Mapping {
  std::array<char32_t, 3> characters{};
  std::size_t size = 0;

  [[nodiscard]] const char32_t* begin() const { return characters.data(); }
  [[nodiscard]] const char32_t* end() const { return characters.data() + size; }
};

/// Takes no account of neighbours, so `Σ` in lower case is always `σ`.
Mapping toCase(Case target, char32_t c);

}  // namespace millrace::rt::unicode
