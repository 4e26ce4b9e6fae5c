#pragma once

// What a file's extension, in any case, says of its contents. These hold for reading and for writing.

#include <optional>
#include <string>
#include <string_view>

namespace millrace::rt {

/// Throws JobError for a compressed file.
void requireUncompressed(const std::string& path);
/// Throws JobError for a compressed file, or one of a known format other than CSV and TSV.
void requireDelimitedFormat(const std::string& path);

/// A tab for `.tsv`, else a comma.
[[nodiscard]] char separatorFor(std::string_view path);

/// Throws JobError unless fields can be told apart with this separator and quote.
void requireUsableSeparator(char separator, std::optional<char> quote = '"');

}  // namespace millrace::rt
