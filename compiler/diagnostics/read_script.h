#pragma once

#include <expected>
#include <filesystem>
#include <string>

namespace millrace {

/// The text of a script, or the message that says why it cannot be read.
[[nodiscard]] std::expected<std::string, std::string> readScriptText(const std::string& path);

/// The `script_dir` of a script that could be read: absolute, with links followed.
[[nodiscard]] std::filesystem::path scriptFolderOf(const std::string& path);

}  // namespace millrace
