#include "runtime/storage/partition_path.h"

#include <algorithm>
#include <charconv>
#include <climits>
#include <format>

#include "runtime/abi/error.h"

namespace millrace::rt {

namespace {

constexpr std::string_view kNullValue = "__HIVE_DEFAULT_PARTITION__";

std::string escapeByte(char byte) { return std::format("%{:02X}", static_cast<unsigned char>(byte)); }

std::string escape(std::string_view text) {
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const auto isC1Control = [&](std::size_t at) {
      return at < text.size() - 1 && text[at] == '\xC2' && static_cast<unsigned char>(text[at + 1]) < 0xA0;
    };
    const bool isUnsafe = byte < ' ' || byte == 0x7F || isC1Control(i) || isC1Control(i - 1) ||
                          std::string_view("\"#%'*/:=?\\{[]^<>|").contains(text[i]);
    escaped += isUnsafe ? escapeByte(text[i]) : std::string(1, text[i]);
  }
  return escaped;
}

std::string unescape(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i]);
    if (text[i] == '%' && i + 2 < text.size()) {
      unsigned char escaped = 0;
      const char* end = text.data() + i + 3;
      if (std::from_chars(end - 2, end, escaped, 16).ptr == end) {
        byte = escaped;
        i += 2;
      }
    }
    plain += static_cast<char>(byte);
  }
  return plain;
}

std::string withFirstEscaped(const std::string& text) { return escapeByte(text.front()) + text.substr(1); }

}  // namespace

bool isPartitionName(std::string_view name) { return name.contains('=') && !name.starts_with('='); }

std::vector<PartitionValue> partitionOf(const std::filesystem::path& file) {
  std::vector<PartitionValue> values;
  for (auto folder = file.parent_path(); isPartitionName(folder.filename().native()); folder = folder.parent_path()) {
    const std::string name = folder.filename();
    const std::string_view value = std::string_view(name).substr(name.find('=') + 1);
    values.push_back({.key = unescape(name.substr(0, name.find('='))),
                      .value = value == kNullValue ? std::nullopt : std::optional(unescape(value))});
  }
  std::ranges::reverse(values);
  return values;
}

std::filesystem::path tableFolderOf(const std::filesystem::path& file) {
  std::filesystem::path folder = file.parent_path();
  while (isPartitionName(folder.filename().native())) folder = folder.parent_path();
  return folder;
}

std::string partitionName(const PartitionValue& partition) {
  std::string key = escape(partition.key);
  if (key.empty()) throw JobError("a column without a name cannot name a partition\nhelp: `rename` it");
  if (key.starts_with('.')) key = withFirstEscaped(key);
  std::string value = partition.value ? escape(*partition.value) : std::string(kNullValue);
  if (partition.value == kNullValue) value = withFirstEscaped(value);
  if (key.size() + 1 + value.size() > NAME_MAX) {
    throw JobError(std::format("`{}` holds {}, which is too long for the name of a folder: the limit is {} bytes",
                               printable(partition.key), showValue(partition.value.value_or("")), NAME_MAX));
  }
  return key + "=" + value;
}

}  // namespace millrace::rt
