#pragma once

// RFC 4180 with `\n`, quoted only where needed. Each function returns the end of what it wrote, and may scribble on
// kPadding bytes more.

#include <cstdint>
#include <cstring>
#include <span>
#include <string>

#include "runtime/abi/linkage.h"
#include "runtime/abi/values.h"
#include "runtime/values/byte_vector.h"

namespace millrace::rt {

namespace csv {

inline constexpr std::uint32_t kChunk = 32;

/// Copies kChunk bytes, and returns a bit for each that calls for quotes.
[[gnu::always_inline]] inline std::uint32_t copyChunk(char* out, const char* in, char separator) {
  const ByteVector<kChunk> bytes(in);
  std::memcpy(out, in, kChunk);
  return static_cast<std::uint32_t>(bytes.equalTo(separator) | bytes.equalTo('"') | bytes.equalTo('\n') |
                                    bytes.equalTo('\r'));
}

}  // namespace csv

/// The general case of rt_csv_write_text().
MR_EXPORT char* rt_csv_write_any_text(char* out, Str text, std::int64_t separator, bool quoteEmpty);

/// Needs `2 * text.size + 2` bytes. With `quoteEmpty`, an empty text is `""`, which tells it from null.
MR_INLINE char* rt_csv_write_text(char* out, Str text, std::int64_t separator, bool quoteEmpty) {
  const std::uint64_t special = csv::copyChunk(out, text.data, static_cast<char>(separator));
  // The first special byte, or failing that the end of the chunk, must not lie within the text.
  const auto plain = bytesBefore<csv::kChunk>(special);
  if (text.size <= plain && (!quoteEmpty || text.size != 0)) [[likely]]
    return out + text.size;
  return rt_csv_write_any_text(out, text, separator, quoteEmpty);
}

/// `count` empty fields, each with its separator.
MR_INLINE char* rt_csv_write_empty(char* out, std::int64_t separator, std::int64_t count) {
  std::memset(out, static_cast<char>(separator), csv::kChunk);
  if (count > csv::kChunk) [[unlikely]]
    std::memset(out, static_cast<char>(separator), static_cast<std::size_t>(count));
  return out + count;
}

/// Ends the row of `columns` fields in `[rowBegin, end)`. Needs 3 bytes, since a row that readers would skip as blank
/// is made to start with `""`.
MR_INLINE char* rt_csv_end_row(char* rowBegin, char* end, std::int64_t separator, std::int64_t columns) {
  if (end - rowBegin < columns) [[unlikely]] {
    end[0] = end[1] = static_cast<char>(separator);
    rowBegin[0] = rowBegin[1] = '"';
    end += 2;
  }
  *end = '\n';
  return end + 1;
}

/// A row of strings, such as a header, with its newline.
[[nodiscard]] std::string csvRow(std::span<const std::string> fields, char separator);

}  // namespace millrace::rt
