#include "runtime/formats/csv_writer.h"

#include <algorithm>
#include <bit>

namespace millrace::rt {
namespace {
/// False, with only a part copied, if the text needs quotes.
bool copyIfPlain(char* out, Str text, char separator) {
  for (std::uint32_t done = 0; done < text.size; done += csv::kChunk) {
    const std::uint32_t special = csv::copyChunk(out + done, text.data + done, separator);
    if (special != 0) return done + static_cast<std::uint32_t>(std::countr_zero(special)) >= text.size;
  }
  return true;
}

char* writeQuoted(char* out, Str text) {
  *out++ = '"';
  for (std::uint32_t chunk = 0; chunk < text.size; chunk += csv::kChunk) {
    const char* in = text.data + chunk;
    const std::uint32_t size = std::min(text.size - chunk, csv::kChunk);
    std::memcpy(out, in, csv::kChunk);
    // The rest of the chunk is copied again, one byte on, from each quote.
    for (std::uint64_t quotes = ByteVector<csv::kChunk>(in).equalTo('"') & lowBits(size); quotes != 0;
         quotes &= quotes - 1) {
      const int quote = std::countr_zero(quotes);
      std::memcpy(++out + quote, in + quote, csv::kChunk);
    }
    out += size;
  }
  *out++ = '"';
  return out;
}

}  // namespace

char* rt_csv_write_any_text(char* out, Str text, std::int64_t separator, bool quoteEmpty) {
  const bool isPlain = text.size == 0 ? !quoteEmpty : copyIfPlain(out, text, static_cast<char>(separator));
  return isPlain ? out + text.size : writeQuoted(out, text);
}

std::string csvRow(std::span<const std::string> fields, char separator) {
  std::size_t room = kPadding;
  for (const std::string& field : fields) room += (2 * field.size()) + 3;
  std::string row(room, '\0');
  char* end = row.data();
  for (const std::string& field : fields) {
    if (&field != fields.data()) *end++ = separator;
    end = rt_csv_write_text(end, PaddedText(field).str(), separator, false);
  }
  row.resize(static_cast<std::size_t>(rt_csv_end_row(row.data(), end, separator, std::ssize(fields)) - row.data()));
  return row;
}

}  // namespace millrace::rt
