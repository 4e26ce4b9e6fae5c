#include "runtime/values/text_case.h"

#include <array>
#include <optional>
#include <utility>

#include "runtime/values/text_builder.h"
#include "runtime/values/unicode.h"

namespace millrace::rt {
namespace {

using unicode::Case;

constexpr char32_t kCapitalSigma = U'Σ';

/// What each character of one or two bytes becomes, or kIrregular.
using CaseTable = std::array<char16_t, 0x800>;
constexpr char16_t kIrregular = 0xFFFF;

[[gnu::noinline]] CaseTable makeCaseTable(Case target) {
  CaseTable table{};
  for (char32_t c = 0; c < table.size(); ++c) {
    const unicode::Mapping mapping = unicode::toCase(target, c);
    table[c] = mapping.size == 1 ? static_cast<char16_t>(mapping.characters[0]) : kIrregular;
  }
  if (target == Case::Lower) table[kCapitalSigma] = kIrregular;
  return table;
}

/// The one character that `c` becomes, where that is quickly told.
template <Case Target>
std::optional<char32_t> quickMapping(char32_t c) {
  static const CaseTable table = makeCaseTable(Target);
  if (c < table.size()) return table[c] == kIrregular ? std::nullopt : std::optional<char32_t>(table[c]);
  const bool isEastAsian = (c >= 0x2E00 && c < 0xA640) || (c >= 0xAC00 && c < 0xFB00);
  return isEastAsian ? std::optional(c) : std::nullopt;
}

/// Whether the sigma at `sigma` ends a word, so that its lower case is `ς`.
bool isFinalSigma(Str text, const char* sigma) {
  const auto followsLetter = [&] {
    for (const char* cursor = sigma; cursor != text.data;) {
      cursor = previousCharacter(cursor);
      if (const char32_t c = characterAt(cursor); !unicode::isCaseIgnorable(c)) return unicode::isCased(c);
    }
    return false;
  };
  const auto precedesLetter = [&] {
    for (const char* cursor = sigma + characterBytes(*sigma); cursor != text.data + text.size;) {
      if (const char32_t c = readCharacter(cursor); !unicode::isCaseIgnorable(c)) return unicode::isCased(c);
    }
    return false;
  };
  return followsLetter() && !precedesLetter();
}

/// Writes the character of `text` at `start` in another case.
char* writeInCase(char* out, Case target, Str text, const char* start) {
  const char32_t c = characterAt(start);
  if (target == Case::Lower && c == kCapitalSigma && isFinalSigma(text, start)) return writeCharacter(out, U'ς');
  for (const char32_t part : unicode::toCase(target, c)) out = writeCharacter(out, part);
  return out;
}

/// A string made by `write(out, start, c)`, which writes what the character `c` at `start` becomes and returns its end.
Str mapCharacters(Task& task, Str text, auto write) {
  // No change of case more than triples a character's bytes. Working in pieces keeps the reserve small.
  constexpr std::ptrdiff_t kGrowth = 3;
  constexpr std::ptrdiff_t kPieceBytes = 256;
  Str result = emptyText();
  const char* const end = text.data + text.size;
  for (const char* cursor = text.data; cursor != end;) {
    const char* const pieceEnd = cursor + std::min(end - cursor, kPieceBytes);
    char* out = reserveText(task, result, static_cast<std::size_t>(kGrowth * (pieceEnd - cursor)) + 3 * kGrowth);
    while (cursor < pieceEnd) {
      const char* const start = cursor;
      out = write(out, start, readCharacter(cursor));
    }
    endTextAt(result, out);
  }
  return result;
}

template <Case Target>
[[gnu::noinline]] Str convertUnicode(Task& task, Str text) {
  const auto stays = [](char32_t c) {
    if (const std::optional<char32_t> quick = quickMapping<Target>(c)) return *quick == c;
    const unicode::Mapping mapping = unicode::toCase(Target, c);
    return mapping.size == 1 && mapping.characters[0] == c;
  };
  for (const char* cursor = text.data; cursor != text.data + text.size;) {
    if (stays(readCharacter(cursor))) continue;
    return mapCharacters(task, text, [&](char* out, const char* start, char32_t c) {
      const std::optional<char32_t> quick = quickMapping<Target>(c);
      return quick ? writeCharacter(out, *quick) : writeInCase(out, Target, text, start);
    });
  }
  return share(text);
}

template <Case Target>
Str convert(Task& task, Str text) {
  constexpr char kFirst = Target == Case::Upper ? 'a' : 'A';
  constexpr char kLast = kFirst + ('z' - 'a');
  bool changes = false;
  for (std::uint32_t offset = 0; offset < text.size; offset += 16) {
    const ByteVector<16> bytes(text.data + offset);
    const std::uint64_t inText = lowBits(text.size - offset);
    if ((bytes.nonAscii() & inText) != 0) return convertUnicode<Target>(task, text);
    changes |= (bytes.between(kFirst, kLast) & inText) != 0;
  }
  if (!changes) return share(text);
  const Str result = allocateText(task, text.size);
  for (std::uint32_t offset = 0; offset < text.size; offset += 16) {
    ByteVector<16>(text.data + offset).storeFlipped(writableData(result) + offset, kFirst, kLast, 'a' ^ 'A');
  }
  return result;
}

}  // namespace

Str rt_str_lower_slow(Task& task, Str text) { return convert<Case::Lower>(task, text); }
Str rt_str_upper_slow(Task& task, Str text) { return convert<Case::Upper>(task, text); }
Str rt_str_casefold(Task& task, Str text) { return convert<Case::Folded>(task, text); }

Str rt_str_capitalize(Task& task, Str text) {
  return mapCharacters(task, text, [&](char* out, const char* start, char32_t /*c*/) {
    return writeInCase(out, start == text.data ? Case::Title : Case::Lower, text, start);
  });
}

Str rt_str_title(Task& task, Str text) {
  bool inWord = false;
  return mapCharacters(task, text, [&](char* out, const char* start, char32_t c) {
    return writeInCase(out, std::exchange(inWord, unicode::isCased(c)) ? Case::Lower : Case::Title, text, start);
  });
}

Str rt_str_swapcase(Task& task, Str text) {
  return mapCharacters(task, text, [&](char* out, const char* start, char32_t c) {
    if (unicode::isUpper(c)) return writeInCase(out, Case::Lower, text, start);
    return unicode::isLower(c) ? writeInCase(out, Case::Upper, text, start) : writeCharacter(out, c);
  });
}

}  // namespace millrace::rt
