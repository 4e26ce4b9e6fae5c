#include "runtime/columns/file_format.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "runtime/abi/error.h"

namespace millrace::rt {

namespace {

template <typename T>
using Named = std::pair<std::string_view, T>;

constexpr auto kFormats = std::to_array<Named<Format>>({{"csv", Format::Csv},
                                                        {"tsv", Format::Tsv},
                                                        {"jsonl", Format::JsonLines},
                                                        {"ndjson", Format::JsonLines},
                                                        {"json", Format::Json},
                                                        {"bson", Format::Bson},
                                                        {"parquet", Format::Parquet},
                                                        {"parq", Format::Parquet},
                                                        {"pq", Format::Parquet}});
constexpr auto kCompressions = std::to_array<Named<Compression>>(
    {{"gz", Compression::Gzip}, {"zst", Compression::Zstd}, {"gzip", Compression::Gzip}, {"zstd", Compression::Zstd}});

/// Removes the path's last extension if it is one of these.
template <typename T, std::size_t Count>
std::optional<T> takeExtension(std::string_view& path, const std::array<Named<T>, Count>& known) {
  const std::size_t dot = path.rfind('.');
  if (dot == std::string_view::npos) return std::nullopt;
  for (const auto& [name, meaning] : known) {
    if (!std::ranges::equal(path.substr(dot + 1), name, {}, [](unsigned char c) { return std::tolower(c); })) continue;
    path = path.substr(0, dot);
    return meaning;
  }
  return std::nullopt;
}

FileFormat takeExtensions(std::string_view& path) {
  const Compression compression = takeExtension(path, kCompressions).value_or(Compression::None);
  return {.format = takeExtension(path, kFormats), .compression = compression};
}

bool canStructureText(char c) { return static_cast<unsigned char>(c) < 0x80 && c != '\n' && c != '\r'; }

}  // namespace

FileFormat formatOfPath(std::string_view path) {
  while (path.ends_with('/')) path.remove_suffix(1);
  return takeExtensions(path);
}

FileFormat formatNamed(std::string_view name) {
  if (name.empty()) return {};
  if (name == "odps") return {.format = Format::Odps};
  const std::string dotted = "." + std::string(name);
  std::string_view rest = dotted;
  if (const FileFormat named = takeExtensions(rest); rest.empty()) return named;
  throw JobError("unknown format " + showValue(name) +
                 "\nhelp: the formats are \"csv\", \"tsv\", \"jsonl\", \"json\", \"parquet\", \"bson\" and \"odps\"; "
                 "for compression, write \"csv.gz\" or \"csv.zst\"");
}

std::string extensionOf(Format format, Compression compression) {
  std::string extension(
      std::ranges::find(kFormats, format == Format::Odps ? Format::Csv : format, &Named<Format>::second)->first);
  if (compression == Compression::None) return extension;
  return extension.append(".").append(
      std::ranges::find(kCompressions, compression, &Named<Compression>::second)->first);
}

std::optional<char> characterFrom(std::string_view text, const std::string& option) {
  if (text.size() > 1) throw JobError("`" + option + "` must be one ASCII character, not " + showValue(text));
  return text.empty() ? std::nullopt : std::optional(text.front());
}

void requireUsableSeparator(char separator, std::optional<char> quote) {
  if (!canStructureText(separator) || separator == '"' || separator == quote) {
    throw JobError(showValue({&separator, 1}) +
                   " cannot be the separator\nhelp: use an ASCII character that is not a quote or a line ending");
  }
  if (quote && !canStructureText(*quote)) {
    throw JobError(showValue({&*quote, 1}) +
                   " cannot be the quote\nhelp: use an ASCII character that is not a line ending");
  }
}

}  // namespace millrace::rt
