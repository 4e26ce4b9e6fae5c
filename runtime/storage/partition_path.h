// Folders named `k=v`, spelt as Hive and Spark spell them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::rt {

struct PartitionValue {
  std::string key;
  std::optional<std::string> value;
};

[[nodiscard]] bool isPartitionName(std::string_view name);

/// Those of the `k=v` folders directly above a file, outermost first.
[[nodiscard]] std::vector<PartitionValue> partitionOf(const std::filesystem::path& file);

/// The folder that holds those.
[[nodiscard]] std::filesystem::path tableFolderOf(const std::filesystem::path& file);

/// One name, which is never hidden and holds no slash or control character. Throws JobError if it would be too long.
[[nodiscard]] std::string partitionName(const PartitionValue& partition);

}  // namespace millrace::rt
