#pragma once

// Where a write to a path would land, through any links.

#include <filesystem>
#include <optional>
#include <string>
#include <system_error>

namespace millrace::rt {

/// The descriptor that a path such as /proc/self/fd/1 stands for, given with its folder resolved.
[[nodiscard]] std::optional<int> descriptorAt(const std::filesystem::path& path);
/// The one spelling of the file that writing to `path` would reach, whether or not it exists.
[[nodiscard]] std::filesystem::path resolveFile(std::filesystem::path path, std::error_code& error);
/// The same for a folder, whose path may end in `/`, `.` or `..`.
[[nodiscard]] std::filesystem::path resolveFolder(std::filesystem::path path, std::error_code& error);
/// resolveFolder(), even if the folder that holds it does not exist yet.
[[nodiscard]] std::filesystem::path folderTarget(const std::string& path);
/// resolveFile(), or `path` itself if its folder does not exist yet.
[[nodiscard]] std::filesystem::path resolveIfPossible(const std::string& path);

}  // namespace millrace::rt
