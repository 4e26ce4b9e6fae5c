#pragma once

// The parts of a pattern that look at one character, from Python's syntax to PCRE2's. PCRE2's own Unicode `\w`, `\s`
// and `\b` take other characters than Python's do, so they are spelled out.

#include <optional>
#include <string>
#include <utility>

#include "runtime/text/chain.h"
#include "runtime/text/pattern_reader.h"

namespace millrace::rt {

/// Python's inline flags.
struct PatternFlags {
  bool asciiOnly = false;
  bool ignoresCase = false;
  bool isMultiline = false;
  bool dotTakesAll = false;
  bool isVerbose = false;
};

/// Each result is one item of PCRE2's syntax, for PCRE2_ALT_EXTENDED_CLASS and without PCRE2_UCP.
class AtomTranslator {
 public:
  /// `flags` are those in force at the reader's place. With `forAsciiText`, results are right only for such text.
  AtomTranslator(PatternReader& reader, const PatternFlags& flags, bool forAsciiText)
      : reader_(reader), flags_(flags), forAsciiText_(forAsciiText) {}

  std::string literal(char32_t character);
  /// After `[`.
  std::string takeSet();
  /// After a backslash: a class or a character. Nothing if a group's number follows.
  std::optional<std::string> takeEscape();
  /// `\b`, or else `\B`.
  [[nodiscard]] std::string wordBoundary(bool isWanted) const;

  /// The ASCII characters that the last result matches. It must be asked after each.
  AsciiSet takeMembers() { return std::exchange(members_, {}); }

  /// Whether a character outside ASCII has been named, so that the pattern cannot be matched byte by byte.
  [[nodiscard]] bool namesUnicode() const { return namesUnicode_; }

 private:
  [[nodiscard]] bool hasUnicodeClasses() const { return !flags_.asciiOnly && !forAsciiText_; }
  std::optional<char32_t> takeCharacterEscape(bool canBeGroup);
  char32_t takeHex(std::size_t digits);
  char32_t takeSetCharacter();
  // These two give members of a set.
  std::optional<std::string> takeClass(std::string_view prefix);
  std::string range(char32_t first, char32_t last);

  PatternReader& reader_;
  const PatternFlags& flags_;
  bool forAsciiText_;
  bool namesUnicode_ = false;
  AsciiSet members_;
};

}  // namespace millrace::rt
