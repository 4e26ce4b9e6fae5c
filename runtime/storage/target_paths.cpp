#include "runtime/storage/target_paths.h"

#include <unistd.h>

#include <charconv>

#include "runtime/storage/path_pattern.h"

namespace millrace::rt {

namespace fs = std::filesystem;

std::optional<int> descriptorAt(const fs::path& path) {
  if (path.parent_path() != "/proc/" + std::to_string(getpid()) + "/fd") return std::nullopt;
  const std::string name = path.filename();
  int number = 0;
  const char* end = name.data() + name.size();
  const auto parsed = std::from_chars(name.data(), end, number);
  return parsed.ec == std::errc() && parsed.ptr == end ? std::optional(number) : std::nullopt;
}

fs::path resolveFile(fs::path path, std::error_code& error) {
  constexpr int kMaxLinks = 40;
  for (int links = 0; links < kMaxLinks; ++links) {
    const fs::path folder = fs::canonical(path.has_parent_path() ? path.parent_path() : ".", error);
    if (error) return {};
    path = folder / path.filename();
    std::error_code notALink;
    const fs::path destination = fs::read_symlink(path, notALink);
    // The file behind /dev/stdout is not ours to replace: the shell may be appending to it.
    if (notALink || descriptorAt(path)) return path;
    path = folder / destination;
  }
  error = std::make_error_code(std::errc::too_many_symbolic_link_levels);
  return {};
}

fs::path resolveFolder(fs::path path, std::error_code& error) {
  if (fs::path existing = fs::canonical(path, error); !error) return existing;
  while (path.has_relative_path() && path.has_parent_path() && (!path.has_filename() || path.filename() == "."))
    path = path.parent_path();
  return resolveFile(path, error);
}

fs::path folderTarget(const std::string& path) {
  std::error_code error;
  const fs::path resolved = resolveFolder(path, error);
  return error ? plainPath(path) : resolved;
}

fs::path resolveIfPossible(const std::string& path) {
  std::error_code error;
  const fs::path resolved = resolveFile(path, error);
  return error ? fs::path(path) : resolved;
}

}  // namespace millrace::rt
