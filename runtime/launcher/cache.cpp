#include "runtime/launcher/cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <system_error>
#include <vector>

#include "runtime/launcher/files.h"

namespace millrace::launcher {
namespace {

namespace fs = std::filesystem;

fs::path cacheHome() {
  const auto variable = [](const char* name) {
    const char* value = secure_getenv(name);
    return fs::path(value == nullptr ? "" : value);
  };
  if (fs::path folder = variable("XDG_CACHE_HOME"); folder.is_absolute()) return folder;
  if (const fs::path home = variable("HOME"); home.is_absolute()) return home / ".cache";
  return {};
}

/// True if no other user can rename or replace what this user puts in `folder`, or in a folder above it.
bool isProtected(const fs::path& folder) {
  struct stat status{};
  if (lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) return false;
  const bool trustedOwner = status.st_uid == geteuid() || status.st_uid == 0;
  const bool othersCanRename = (status.st_mode & (S_IWGRP | S_IWOTH)) != 0 && (status.st_mode & S_ISVTX) == 0;
  return trustedOwner && !othersCanRename && (!folder.has_relative_path() || isProtected(folder.parent_path()));
}

/// Creates `folder` unless it exists or would be exposed. False if it cannot be relied on.
bool createProtected(const fs::path& folder) {
  if (isProtected(folder.parent_path())) mkdir(folder.c_str(), S_IRWXU);
  return isProtected(folder);
}

bool isPrivate(const fs::path& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && status.st_uid == geteuid() && (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

/// The name of a bundle::Entry, as against that of the code which `mrc` keeps in the same folder.
bool isLibraryName(std::string_view name) {
  constexpr std::size_t kHashDigits = 16;
  return name.find_first_not_of("0123456789abcdef") == kHashDigits && name[kHashDigits] == '-';
}

}  // namespace

std::string privateCacheFolder() {
  const fs::path named = cacheHome();
  if (named.empty()) return {};
  std::error_code error;
  const fs::path home = fs::weakly_canonical(named, error);
  const fs::path folder = home / "millrace";
  return !error && createProtected(home) && createProtected(folder) && isPrivate(folder) ? folder.string() : "";
}

std::string storeInCache(const std::string& folder, const std::string& name, std::string_view bytes) {
  std::string path = folder + "/" + name;
  // Comparing costs less than a millisecond. It mends a file that a crash cut short, so none needs to be synced.
  if (isPrivate(path) && MappedFile(path).bytes() == bytes) return path;

  std::string partial = path + ".XXXXXX";
  const int descriptor = mkstemp(partial.data());
  if (descriptor < 0) return {};
  const bool written = writeAll(descriptor, bytes);
  if (close(descriptor) == 0 && written && std::rename(partial.c_str(), path.c_str()) == 0) return path;
  unlink(partial.c_str());
  return {};
}

std::string findInCache(const std::string& folder, const std::string& name, std::size_t size) {
  const std::string path = folder + "/" + name;
  std::error_code ignored;
  return !folder.empty() && isPrivate(path) && fs::file_size(path, ignored) == size ? path : "";
}

void pruneLibraries(const std::string& folder) {
  // Room for about three versions of Millrace with both plug-ins.
  constexpr std::int64_t kMostBytes = std::int64_t{512} << 20;
  constexpr std::size_t kMostFiles = 1000;
  struct Library {
    fs::path path;
    std::int64_t bytes;
    std::time_t lastUse;
  };
  std::vector<Library> libraries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::end(entry); entry.increment(error)) {
    struct stat status{};
    if (isLibraryName(entry->path().filename().native()) && lstat(entry->path().c_str(), &status) == 0)
      libraries.emplace_back(entry->path(), status.st_size, std::max(status.st_atime, status.st_mtime));
  }
  std::ranges::sort(libraries, std::greater(), &Library::lastUse);
  std::int64_t bytes = 0;
  for (std::size_t count = 0; const Library& library : libraries) {
    bytes += library.bytes;
    if (++count > kMostFiles || bytes > kMostBytes) unlink(library.path.c_str());
  }
}

}  // namespace millrace::launcher
