#pragma once

// Steps through text that is known to be valid UTF-8.

#include <cstddef>
#include <cstdint>

namespace millrace::rt {

inline constexpr std::size_t kMaxCharacterBytes = 4;

constexpr bool isContinuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

/// The bytes of the character that starts with `lead`.
constexpr int characterBytes(char lead) {
  const auto byte = static_cast<unsigned char>(lead);
  return 1 + static_cast<int>(byte >= 0xC0) + static_cast<int>(byte >= 0xE0) + static_cast<int>(byte >= 0xF0);
}

/// The start of the character that ends at `end`.
constexpr const char* previousCharacter(const char* end) {
  --end;
  while (isContinuation(*end)) --end;
  return end;
}

/// The character at `cursor`, which moves past it.
constexpr char32_t readCharacter(const char*& cursor) {
  const char32_t lead = static_cast<unsigned char>(*cursor++);
  const auto next = [&] { return static_cast<unsigned char>(*cursor++) & 0x3FU; };
  if (lead < 0x80) return lead;
  const char32_t two = (lead << 6U) | next();
  if (lead < 0xE0) return two & 0x7FFU;
  const char32_t three = (two << 6U) | next();
  if (lead < 0xF0) return three & 0xFFFFU;
  return ((three << 6U) | next()) & 0x1FFFFFU;
}

constexpr char32_t characterAt(const char* start) { return readCharacter(start); }

/// Returns the end of what it wrote.
constexpr char* writeCharacter(char* out, char32_t character) {
  if (character < 0x80) {
    *out++ = static_cast<char>(character);
    return out;
  }
  unsigned following = 1 + static_cast<unsigned>(character >= 0x800) + static_cast<unsigned>(character >= 0x10000);
  *out++ = static_cast<char>((0xFF80U >> following) | (character >> (6 * following)));
  while (following-- > 0) *out++ = static_cast<char>(0x80U | ((character >> (6 * following)) & 0x3FU));
  return out;
}

}  // namespace millrace::rt
