#pragma once

// Finds where fields and records end, 64 bytes at a time. Positions count from `text`, which is followed by kPadding.

#include <cstdint>
#include <optional>
#include <span>

namespace millrace::rt {

enum class Framing : std::uint8_t {
  /// Records end at newlines outside quotes.
  Lines,
  /// A record is a JSON object and what follows it, up to the next one.
  JsonObjects,
  /// A record starts with its size.
  BsonDocuments,
};

struct Dialect {
  Framing framing = Framing::Lines;
  /// Plain lines are records whose separator is the newline.
  char separator = '\n';
  std::optional<char> quote;
  /// Whether a carriage return outside quotes may stand elsewhere than before a newline.
  bool allowsLoneReturns = false;
  /// Whether a record of nothing but separators is a row.
  bool keepsBlankRows = false;
  /// Whether a malformed record is left out, and the next one is looked for on the line after its first.
  bool skipsBadRows = false;

  [[nodiscard]] bool isLines() const { return separator == '\n'; }
};

/// Set in a field's end if the field holds a doubled quote.
inline constexpr std::uint32_t kHasEscapes = std::uint32_t{1} << 31;
[[nodiscard]] constexpr std::uint32_t positionOf(std::uint32_t fieldEnd) { return fieldEnd & ~kHasEscapes; }

/// What a scan may have met. Whatever is not set, later passes need not look for.
struct TextFeatures {
  bool quotes = false;
  bool returns = false;
  bool nonAscii = false;
};

struct ScanRequest {
  const char* text;
  /// Where a record starts, unless `startsInQuotes`.
  std::uint32_t begin;
  /// The scan stops after the first record that ends here or later. It is past `begin`.
  std::uint32_t goal;
  /// Where the text ends.
  std::uint32_t end;
  /// If not null, gets the position of each separator and newline that ends a field. It has room for one a byte, and
  /// for 64 more.
  std::uint32_t* fieldEnds = nullptr;
  bool startsInQuotes = false;
};

enum class ScanStop : std::uint8_t {
  Goal,
  EndOfText,
  /// A closing quote is followed by more of its field, or a carriage return outside quotes by no newline. Or a BSON
  /// size is impossible.
  Malformed,
};

struct Scan {
  ScanStop stop = ScanStop::EndOfText;
  /// Where it stopped: if Malformed, at the byte after the quote or carriage return.
  std::uint32_t stoppedAt = 0;
  /// Just past the last whole record.
  std::uint32_t recordsEnd = 0;
  std::uint32_t records = 0;
  /// Up to `stoppedAt`, like `fields`.
  std::uint32_t quotedNewlines = 0;
  std::uint32_t fields = 0;
  TextFeatures features;
  /// Whether a quote stood inside an unquoted field, where it is plain text.
  bool hasPlainQuotes = false;
};

[[nodiscard]] Scan scanText(const Dialect& dialect, const ScanRequest& request);

using ScanFunction = Scan (*)(const Dialect&, const ScanRequest&);
/// The builds of scanText() that this processor can run, from the narrowest.
[[nodiscard]] std::span<const ScanFunction> supportedScans();

/// The likeliest start of a record, from `lineStart` on, in a file whose quoted fields may hold newlines.
[[nodiscard]] std::uint32_t guessRecordStart(const Dialect& dialect, const char* text, std::uint32_t lineStart,
                                             std::uint32_t end);

}  // namespace millrace::rt
