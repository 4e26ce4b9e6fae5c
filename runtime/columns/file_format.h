// The formats of tables, for reading and for writing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/storage/compression.h"

namespace millrace::rt {

enum class Format : std::uint8_t { Csv, Tsv, JsonLines, Json, Bson, Parquet, Odps, Lines };

struct FileFormat {
  /// None if it is not known.
  std::optional<Format> format;
  Compression compression = Compression::None;

  /// With whatever this leaves open taken from `other`.
  [[nodiscard]] FileFormat orElse(const FileFormat& other) const {
    return {.format = format ? format : other.format,
            .compression = compression != Compression::None ? compression : other.compression};
  }
};

[[nodiscard]] constexpr bool isDelimited(Format format) {
  return format == Format::Csv || format == Format::Tsv || format == Format::Odps;
}
[[nodiscard]] constexpr bool isJson(Format format) { return format == Format::JsonLines || format == Format::Json; }
/// Whether its records are documents, each with its own field names.
[[nodiscard]] constexpr bool hasDocuments(Format format) { return isJson(format) || format == Format::Bson; }

/// What a file's header is searched for, unless `sep=` is given.
inline constexpr std::string_view kUsualSeparators = ",;\t|";
[[nodiscard]] constexpr char separatorOf(std::optional<Format> format) { return format == Format::Tsv ? '\t' : ','; }

/// What the extensions of a file or folder say, in any case.
[[nodiscard]] FileFormat formatOfPath(std::string_view path);
/// What `format=` says, such as "csv" or "jsonl.gz". An empty one says nothing. Throws JobError.
[[nodiscard]] FileFormat formatNamed(std::string_view name);
/// Of a part file, such as "csv.gz".
[[nodiscard]] std::string extensionOf(Format format, Compression compression);

/// The character that an option such as `quote=` gives, if it is not empty. Throws JobError.
[[nodiscard]] std::optional<char> characterFrom(std::string_view text, const std::string& option);
/// Throws JobError unless fields can be told apart with this separator and quote.
void requireUsableSeparator(char separator, std::optional<char> quote = '"');

}  // namespace millrace::rt
