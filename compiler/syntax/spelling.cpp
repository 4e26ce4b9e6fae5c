#include "compiler/syntax/spelling.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <format>
#include <limits>

namespace millrace::syntax {
namespace {

Span partOf(Span whole, std::size_t offset, std::size_t length) {
  const auto begin = static_cast<std::uint32_t>(whole.begin + offset);
  return {.file = whole.file, .begin = begin, .end = std::min(whole.end, static_cast<std::uint32_t>(begin + length))};
}

struct Character {
  utf8proc_int32_t codePoint = 0;
  std::size_t length = 0;
};

Character firstCharacterOf(std::string_view text) {
  Character character;
  character.length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                      static_cast<utf8proc_ssize_t>(text.size()), &character.codePoint);
  return character;
}

bool fitsInName(utf8proc_int32_t codePoint, bool isFirst) {
  switch (utf8proc_category(codePoint)) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LT:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
    case UTF8PROC_CATEGORY_NL: return true;
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
    case UTF8PROC_CATEGORY_ND:
    case UTF8PROC_CATEGORY_PC: return !isFirst || codePoint == '_';
    default: return false;
  }
}

/// The ASCII character that a word processor or an input method has replaced with `codePoint`.
std::optional<char> asciiLookalikeOf(utf8proc_int32_t codePoint) {
  if (codePoint == U'“' || codePoint == U'”') return '"';
  if (codePoint == U'‘' || codePoint == U'’') return '\'';
  if (codePoint == U'–' || codePoint == U'—' || codePoint == U'−') return '-';
  utf8proc_int32_t plain = 0;
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT);  // NOLINT(*EnumCast*)
  if (utf8proc_decompose_char(codePoint, &plain, 1, options, nullptr) != 1 || plain >= 0x80) return std::nullopt;
  return static_cast<char>(plain);
}

Diagnostic strayCharacter(Span span, utf8proc_int32_t codePoint) {
  // The categories from ZS on are spaces, separators and controls.
  const bool isVisible = utf8proc_category(codePoint) < UTF8PROC_CATEGORY_ZS;
  Diagnostic error{.message = isVisible ? std::format("unexpected character `{}` (U+{:04X})", span.text(), codePoint)
                                        : std::format("unexpected invisible character U+{:04X}", codePoint),
                   .span = span};
  if (const std::optional<char> ascii = asciiLookalikeOf(codePoint)) {
    error.hint(*ascii == ' ' ? "write an ordinary space" : std::format("write the ASCII `{}`", *ascii));
  } else {
    error.hint(isVisible ? "a name with anything but letters, digits and `_` goes in backticks" : "delete it");
  }
  return error;
}

/// The value of `digits`, unless they are something else or too many.
std::optional<std::uint64_t> valueOf(std::string_view digits, int base) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc{} || end != digits.end()) return std::nullopt;
  return value;
}

void appendCodePoint(std::string& out, std::uint64_t codePoint) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(codePoint), bytes.data());
  out.append(bytes.begin(), bytes.begin() + length);
}

constexpr std::string_view kRawHint = R"(for a backslash itself write `\\`, or make the string raw: r"...")";

std::size_t decodeHexEscape(Span rest, std::size_t digitCount, std::string& out, Diagnostics& diagnostics) {
  const std::string_view digits = rest.text().substr(2, digitCount);
  const std::optional<std::uint64_t> value = digits.size() == digitCount ? valueOf(digits, 16) : std::nullopt;
  if (!value) {
    const Span escape = partOf(rest, 0, 2);
    diagnostics.error(escape, std::format("`{}` needs {} hexadecimal digits after it", escape.text(), digitCount))
        .hint(std::string(kRawHint));
    return 2;
  }
  const Span escape = partOf(rest, 0, 2 + digitCount);
  if (*value > 0x10FFFF) {
    diagnostics.error(escape, std::format("`{}` is past the end of Unicode", escape.text()));
  } else if (*value >= 0xD800 && *value <= 0xDFFF) {
    diagnostics.error(escape, std::format("`{}` is a surrogate, which UTF-8 cannot hold", escape.text()))
        .hint(R"(write the whole character with eight digits, as in \U0001F600)");
  } else {
    appendCodePoint(out, *value);
  }
  return 2 + digitCount;
}

/// Decodes the escape that `rest` starts with, and returns its length.
std::size_t decodeEscape(Span rest, std::string& out, Diagnostics& diagnostics) {
  constexpr std::string_view kLetters = R"(\'"abfnrtv)";
  constexpr std::string_view kMeanings = "\\'\"\a\b\f\n\r\t\v";
  const std::string_view after = rest.text().substr(1);
  if (const std::size_t simple = after.empty() ? std::string_view::npos : kLetters.find(after.front());
      simple != std::string_view::npos) {
    out += kMeanings[simple];
    return 2;
  }
  if (after.starts_with('\n')) return 2;
  if (after.starts_with("\r\n")) return 3;
  if (after.starts_with('x')) return decodeHexEscape(rest, 2, out, diagnostics);
  if (after.starts_with('u')) return decodeHexEscape(rest, 4, out, diagnostics);
  if (after.starts_with('U')) return decodeHexEscape(rest, 8, out, diagnostics);

  // Python reads `\1` as octal too, but whoever writes that means a group of a regular expression.
  const std::string_view octal =
      after.substr(0, std::min<std::size_t>(3, after.substr(0, 3).find_first_not_of("01234567")));
  if (const auto value = valueOf(octal, 8); value && (octal.size() == 3 || octal.front() == '0')) {
    appendCodePoint(out, *value);
    return 1 + octal.size();
  }
  const Span escape = partOf(rest, 0, 1 + firstCharacterOf(after).length);
  diagnostics.error(escape, std::format("unknown escape `{}`", escape.text())).hint(std::string(kRawHint));
  return escape.text().size();
}

std::string withoutUnderscores(Span literal) {
  std::string text(literal.text());
  std::erase(text, '_');
  return text;
}

std::optional<std::uint64_t> magnitudeOf(Span literal) {
  const std::string text = withoutUnderscores(literal);
  switch (text.size() > 2 ? text[1] : '0') {
    case 'x':
    case 'X': return valueOf(text.substr(2), 16);
    case 'o':
    case 'O': return valueOf(text.substr(2), 8);
    case 'b':
    case 'B': return valueOf(text.substr(2), 2);
    default: return valueOf(text, 10);
  }
}

constexpr std::uint64_t kLargestInt = std::numeric_limits<std::int64_t>::max();

}  // namespace

std::optional<Diagnostic> checkName(Span name) {
  const std::string_view text = name.text();
  const auto isAscii = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
  if (text.starts_with('`') || std::ranges::all_of(text, isAscii)) return std::nullopt;
  for (std::size_t at = 0; at < text.size();) {
    const auto [codePoint, length] = firstCharacterOf(text.substr(at));
    if (!fitsInName(codePoint, at == 0)) return strayCharacter(partOf(name, at, length), codePoint);
    at += length;
  }
  return std::nullopt;
}

Span openingOf(Span literal) {
  const std::size_t prefix = literal.text().find_first_of("\"'");
  const std::string_view quotes = literal.text().substr(prefix, 3);
  return partOf(literal, 0, prefix + (quotes == R"(""")" || quotes == "'''" ? 3 : 1));
}

std::string_view quotesOf(Span opening) { return opening.text().substr(opening.text().find_first_of("\"'")); }

Span bodyOf(Span literal) {
  const Span opening = openingOf(literal);
  const auto closing = static_cast<std::uint32_t>(quotesOf(opening).size());
  return {.file = literal.file, .begin = opening.end, .end = literal.end - closing};
}

std::string decodeText(Span text, Span opening, Diagnostics& diagnostics) {
  const bool isRaw = opening.text().find_first_of("rR") != std::string_view::npos;
  const bool isFormat = opening.text().find_first_of("fF") != std::string_view::npos;
  const std::string_view source = text.text();
  std::string out;
  for (std::size_t at = 0; at < source.size();) {
    const char byte = source[at];
    if (byte == '\\' && !isRaw) {
      at += decodeEscape(partOf(text, at, source.size() - at), out, diagnostics);
      continue;
    }
    // A script means the same whichever line endings it was saved with.
    if (!source.substr(at).starts_with("\r\n")) out += byte;
    const bool isDoubled = isFormat && (byte == '{' || byte == '}');
    at += isDoubled ? 2 : 1;
  }
  return out;
}

std::int64_t decodeInt(Span literal, Diagnostics& diagnostics) {
  const std::optional<std::uint64_t> magnitude = magnitudeOf(literal);
  if (magnitude && *magnitude <= kLargestInt) return static_cast<std::int64_t>(*magnitude);
  diagnostics.error(literal, "this number is too large for an `int`")
      .hint(std::format("the largest is {}; a `float`, such as 1e19, goes further", kLargestInt));
  return 0;
}

bool isSmallestIntNegated(Span literal) { return magnitudeOf(literal) == kLargestInt + 1; }

double decodeFloat(Span literal, Diagnostics& diagnostics) {
  const std::string text = withoutUnderscores(literal);
  double value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{}) {
    diagnostics.error(literal, "this number is out of the range of a `float`")
        .hint("a `float` other than 0.0 and `inf` lies between 5e-324 and about 1.8e308");
  }
  return value;
}

}  // namespace millrace::syntax
