#include "runtime/storage/folder_swap.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <filesystem>
#include <format>

#include "runtime/storage/file_descriptor.h"

namespace millrace::rt {
namespace {

bool renameWith(unsigned flags, int fromFolder, const char* from, int toFolder, const char* to) {
  return syscall(SYS_renameat2, fromFolder, from, toFolder, to, flags) == 0;
}

bool changePlaces(const std::string& one, const std::string& other) {
  return renameWith(RENAME_EXCHANGE, AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str());
}

bool isFile(const FileDescriptor& folder, const char* name) {
  struct stat status{};
  return fstatat(folder.number(), name, &status, AT_SYMLINK_NOFOLLOW) == 0 && !S_ISDIR(status.st_mode);
}

bool isPartFile(const FileDescriptor& folder, const char* name) { return isPartName(name) && isFile(folder, name); }

/// Another program may have made a file in the stand-in while that was in view.
void rescueNewEntries(const FileDescriptor& real, const FileDescriptor& standIn) {
  FolderEntries entries(standIn);
  while (const char* name = entries.next()) {
    if (!isPartName(name)) renameWith(RENAME_NOREPLACE, standIn.number(), name, real.number(), name);
  }
}

/// What can have no hard link gets a symbolic one, which leads to it once the two folders have changed places.
void linkOtherEntries(const FileDescriptor& real, const FileDescriptor& standIn, std::string_view standInPath) {
  const std::string_view hiddenName = standInPath.substr(standInPath.rfind('/'));
  std::array<char, PATH_MAX> destination{'.', '.'};
  auto* const nameStart = std::ranges::copy(hiddenName, destination.data() + 2).out;
  *nameStart = '/';
  FolderEntries entries(real);
  while (const char* name = entries.next()) {
    if (isPartFile(real, name) || linkat(real.number(), name, standIn.number(), name, 0) == 0) continue;
    *std::ranges::copy(std::string_view(name), nameStart + 1).out = '\0';
    std::ignore = symlinkat(destination.data(), standIn.number(), name);
  }
}

using PathRoom = std::array<char, PATH_MAX + kMarkSuffix.size() + 1>;

PathRoom markOf(const std::string& standIn) {
  PathRoom path{};
  std::format_to_n(path.data(), path.size() - 1, "{}{}", standIn, kMarkSuffix);
  return path;
}

PathRoom markTextOf(const FileDescriptor& folder, std::string_view target) {
  struct stat status{};
  fstat(folder.number(), &status);
  PathRoom text{};
  std::format_to_n(text.data(), text.size() - 1, "{}{}", status.st_ino, target.substr(target.rfind('/')));
  return text;
}

/// As against one that cannot do what was asked.
bool isFailureOfDisk(int error) { return error == ENOSPC || error == EDQUOT || error == EIO; }

/// Whether the stand-in has only a link to that entry.
bool isKept(const FileDescriptor& one, const FileDescriptor& other, const char* name) {
  struct stat first{};
  struct stat second{};
  return fstatat(one.number(), name, &first, AT_SYMLINK_NOFOLLOW) == 0 &&
         fstatat(other.number(), name, &second, AT_SYMLINK_NOFOLLOW) == 0 &&
         (first.st_ino == second.st_ino || S_ISLNK(second.st_mode));
}

int replaceParts(const FileDescriptor& real, const FileDescriptor& standIn, bool keepsStandIn) {
  FolderEntries old(real);
  while (const char* name = old.next()) {
    if (isPartFile(real, name) && !isFile(standIn, name) && unlinkat(real.number(), name, 0) != 0) return errno;
  }
  FolderEntries fresh(standIn);
  while (const char* name = fresh.next()) {
    if ((!isPartFile(standIn, name) && name != kSchemaFileName) || isKept(real, standIn, name)) continue;
    if (keepsStandIn) {
      unlinkat(real.number(), name, 0);
      if (linkat(standIn.number(), name, real.number(), name, 0) != 0) return errno;
    } else if (renameat(standIn.number(), name, real.number(), name) != 0) {
      return errno;
    }
  }
  return std::max(old.error(), fresh.error());
}

/// While `real` has the hidden name. It comes back only once it has every new part.
SwapOutcome fillAndChangeBack(const FileDescriptor& real, const FileDescriptor& standIn, const std::string& hidden,
                              const std::string& target) {
  if (const int error = replaceParts(real, standIn, true)) return {.error = error, .isDisplaced = true};
  if (!real.sync() || !changePlaces(hidden, target)) return {.error = errno, .isDisplaced = true};
  rescueNewEntries(real, standIn);
  unlink(markOf(hidden).data());
  return {};
}

}  // namespace

bool isPartName(std::string_view name) {
  constexpr std::string_view kPrefix = "part-";
  constexpr std::size_t kLeastDigits = 5;
  constexpr std::array<std::string_view, 8> kFormats = {".csv",   ".tsv",    ".txt",     ".json",
                                                        ".jsonl", ".ndjson", ".parquet", ".bson"};
  if (!name.starts_with(kPrefix)) return false;
  name.remove_prefix(kPrefix.size());
  if (name.ends_with(".gz") || name.ends_with(".zst")) name = name.substr(0, name.rfind('.'));
  const std::size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
  return digits >= kLeastDigits && std::ranges::contains(kFormats, name.substr(digits));
}

SwapOutcome swapParts(const std::string& standIn, const std::string& target, bool isBeside) {
  const FileDescriptor real = openFolder(target);
  const FileDescriptor staged = openFolder(standIn);
  if (!real.isOpen() || !staged.isOpen()) return {.error = errno};
  if (isBeside && symlink(markTextOf(real, target).data(), markOf(standIn).data()) == 0) {
    linkOtherEntries(real, staged, standIn);
    if (changePlaces(standIn, target)) return fillAndChangeBack(real, staged, standIn, target);
    const int error = errno;
    unlink(markOf(standIn).data());
    if (isFailureOfDisk(error)) return {.error = error};
  } else if (isBeside && isFailureOfDisk(errno)) {
    return {.error = errno};
  }
  return {.error = replaceParts(real, staged, false)};
}

bool finishSwap(const std::string& hidden) {
  std::error_code isUnmarked;
  const std::filesystem::path mark = std::filesystem::read_symlink(markOf(hidden).data(), isUnmarked);
  if (isUnmarked) return true;
  const std::string target = std::filesystem::path(hidden).replace_filename(mark.filename());
  const FileDescriptor real = openFolder(hidden);
  if (mark.native() != markTextOf(real, target).data()) return unlink(markOf(hidden).data()) == 0;
  const FileDescriptor standIn = openFolder(target);
  return standIn.isOpen() && !fillAndChangeBack(real, standIn, hidden, target).isDisplaced;
}

}  // namespace millrace::rt
