#include "runtime/text/pattern_atoms.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "runtime/values/ascii.h"

namespace millrace::rt {
namespace {

constexpr std::string_view kUnicodeWord = R"(\p{Xan}_)";
constexpr std::string_view kAsciiSpaces = R"(\t-\r\x1c-\x20)";
constexpr std::string_view kWideSpaces = R"(\x85\p{Z})";

std::string spell(char32_t character) {
  std::array<char, 8> digits{};
  char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), std::uint32_t{character}, 16).ptr;
  return "\\x{" + std::string(digits.data(), end) + "}";
}

std::string spell(char32_t first, char32_t last) {
  if (first > last) return "";
  return first == last ? spell(first) : spell(first) + "-" + spell(last);
}

/// The letters of a range that are in the alphabet that starts at `from`, in the one that starts at `to`.
std::string spellInOtherCase(char32_t first, char32_t last, char32_t from, char32_t to) {
  if (last < from) return "";
  return spell(std::max(first, from) - from + to, std::min<char32_t>(last - from, 'z' - 'a') + to);
}

AsciiSet asciiRange(char32_t first, char32_t last) {
  AsciiSet members;
  for (char32_t character = first; character <= last && character < members.size(); ++character) members.set(character);
  return members;
}

AsciiSet inBothCases(const AsciiSet& members) {
  constexpr std::size_t kDistance = 'a' - 'A';
  return members | ((members & asciiRange('A', 'Z')) << kDistance) | ((members & asciiRange('a', 'z')) >> kDistance);
}

/// Of `\d`, `\s` or `\w`.
AsciiSet asciiClass(char letter, bool asciiOnly) {
  if (letter == 's') return asciiRange('\t', '\r') | asciiRange(asciiOnly ? ' ' : 0x1C, ' ');
  return asciiRange('0', '9') | (letter == 'w' ? inBothCases(asciiRange('a', 'z')).set('_') : AsciiSet());
}

}  // namespace

std::string AtomTranslator::literal(char32_t character) {
  const std::string members = range(character, character);
  return members == spell(character) ? members : "[" + members + "]";
}

std::string AtomTranslator::takeSet() {
  const std::size_t opening = reader_.offset() - 1;
  const bool isNegated = reader_.take("^");
  std::string set = isNegated ? "[^" : "[";
  const auto takeRangeDash = [&] { return reader_.rest().size() > 1 && reader_.peek(1) != ']' && reader_.take("-"); };
  for (bool isFirst = true; isFirst || !reader_.take("]"); isFirst = false) {
    if (reader_.atEnd()) reader_.fail(opening, "this `[` is never closed");
    const std::size_t start = reader_.offset();
    if (const std::optional<std::string> members = takeClass("\\")) {
      if (takeRangeDash()) reader_.fail(start, "a range cannot start with a class");
      set += *members;
      continue;
    }
    const char32_t first = takeSetCharacter();
    const bool isRange = takeRangeDash();
    if (isRange && takeClass("\\")) reader_.fail(start, "a range cannot end with a class");
    const char32_t last = isRange ? takeSetCharacter() : first;
    if (last < first) reader_.fail(start, "this range runs backwards");
    set += range(first, last);
  }
  if (isNegated) members_.flip();
  return set + "]";
}

std::optional<std::string> AtomTranslator::takeEscape() {
  if (const std::optional<std::string> members = takeClass("")) {
    // A lone `\d` or `\w` is quicker to test than a set that holds it.
    const bool isOneItem = members->size() == 2 || members->starts_with('[');
    return isOneItem ? *members : "[" + *members + "]";
  }
  return takeCharacterEscape(true).transform([&](char32_t character) { return literal(character); });
}

std::string AtomTranslator::wordBoundary(bool isWanted) const {
  // Python finds no `\B` in an empty text.
  const std::string guard = isWanted ? "" : R"((?!\A\z))";
  if (!hasUnicodeClasses()) return guard + (isWanted ? "\\b" : "\\B");
  // One negative assertion, since PCRE2 looks past those for the characters that a match can start with.
  const std::string word = "[" + std::string(kUnicodeWord) + "])";
  const std::string wordAhead = "(?=" + word;
  const std::string noWordAhead = "(?!" + word;
  return guard + "(?!(?<=" + word + (isWanted ? wordAhead : noWordAhead) + "|(?<!" + word +
         (isWanted ? noWordAhead : wordAhead) + ")";
}

std::optional<char32_t> AtomTranslator::takeCharacterEscape(bool canBeGroup) {
  if (const std::optional<char32_t> character = reader_.takeCharacterEscape(canBeGroup)) return character;
  if (canBeGroup && ascii::isDigit(reader_.peek())) return std::nullopt;
  if (reader_.take("x")) return takeHex(2);
  if (reader_.take("u")) return takeHex(4);
  if (reader_.take("U")) return takeHex(8);
  if (reader_.peek() == 'N') reader_.fail(reader_.offset() - 1, "characters have no names here, so write \\uXXXX");
  return reader_.takeEscapedPunctuation();
}

char32_t AtomTranslator::takeHex(std::size_t digits) {
  const std::size_t backslash = reader_.offset() - 2;
  char32_t code = 0;
  for (std::size_t i = 0; i < digits; ++i) {
    const int digit = ascii::hexValue(reader_.peek());
    if (digit < 0) reader_.fail(backslash, "this escape needs " + std::to_string(digits) + " hexadecimal digits");
    code = (code * 16) + digit;
    reader_.takeCharacter();
  }
  if (code > 0x10FFFF) reader_.fail(backslash, "there is no such character");
  return code;
}

char32_t AtomTranslator::takeSetCharacter() {
  return reader_.take("\\") ? takeCharacterEscape(false).value_or(0) : reader_.takeCharacter();
}

std::optional<std::string> AtomTranslator::takeClass(std::string_view prefix) {
  const char letter = reader_.peek(prefix.size());
  if (!std::string_view("dswDSW").contains(letter) || !reader_.take(std::string(prefix) + letter)) return std::nullopt;
  const bool isSpace = letter == 's' || letter == 'S';
  const AsciiSet positive = asciiClass(static_cast<char>(letter | ('a' - 'A')), flags_.asciiOnly);
  members_ |= letter >= 'a' ? positive : ~positive;
  if (flags_.asciiOnly || (forAsciiText_ && !isSpace)) return std::string{'\\', letter};
  std::string members(letter == 'd' || letter == 'D' ? R"(\p{Nd})" : kUnicodeWord);
  if (isSpace) members = std::string(kAsciiSpaces).append(forAsciiText_ ? "" : kWideSpaces);
  return letter >= 'a' ? members : "[^" + members + "]";
}

std::string AtomTranslator::range(char32_t first, char32_t last) {
  namesUnicode_ = namesUnicode_ || last >= 0x80;
  members_ |= flags_.ignoresCase ? inBothCases(asciiRange(first, last)) : asciiRange(first, last);
  std::string members = spell(first, last);
  if (!flags_.ignoresCase) return members;
  // PCRE2 cannot ignore case for ASCII alone, so it is not asked to.
  if (flags_.asciiOnly)
    return members + spellInOtherCase(first, last, 'a', 'A') + spellInOtherCase(first, last, 'A', 'a');
  // To Python, the Turkish letters are cases of `i` too.
  const auto isInRange = [&](char32_t character) { return first <= character && character <= last; };
  if (!forAsciiText_ && std::ranges::any_of(std::u32string_view(U"iIİı"), isInRange)) members += R"(iI\x{130}\x{131})";
  return members;
}

}  // namespace millrace::rt
