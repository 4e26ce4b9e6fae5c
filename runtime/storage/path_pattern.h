#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace millrace::rt {

class Staging;

/// Counting one that the job has written.
[[nodiscard]] bool isFolder(const std::string& path, const Staging& staging);
[[nodiscard]] bool hasWildcards(const std::string& pattern);

/// The files that a path, folder or glob stands for, in byte order, counting those that the job has written.
///
/// A folder stands for the data files in it and in its `k=v` folders. `*`, `?` and `[…]` match within a name, and `**`
/// any depth of folders. None of them finds hidden names, and a name that exists is never taken for a pattern. Throws
/// JobError if a folder cannot be listed.
[[nodiscard]] std::vector<std::string> expandPattern(const std::string& pattern, const Staging& staging);

/// Absolute, with links followed as far as it exists, and with no slash at its end.
[[nodiscard]] std::filesystem::path plainPath(const std::string& path);
/// Whether expandPattern() would give `file` if that existed.
[[nodiscard]] bool wouldFind(const std::string& pattern, const std::string& file);

}  // namespace millrace::rt
