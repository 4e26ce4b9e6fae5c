#include "runtime/storage/leftovers.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <atomic>
#include <charconv>
#include <ctime>
#include <filesystem>
#include <format>
#include <map>
#include <random>
#include <set>

#include "runtime/storage/folder_swap.h"
#include "runtime/storage/partition_path.h"

namespace millrace::rt {
namespace {

// A name holds its process's tag. That has a read lock on the byte of that number in the folder, which needs no file
// of its own, shows across containers, and goes when the process dies.

constexpr std::string_view kPrefix = ".millrace-";
constexpr std::string_view kSuffix = ".tmp";

off_t ownTag() {
  static const off_t kTag = [] {
    std::random_device random;
    return std::uniform_int_distribution<off_t>(0, off_t{1} << 62)(random);
  }();
  return kTag;
}

struct flock lockOf(off_t tag, short type) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = tag, .l_len = 1};
}

/// One for all of a table's partitions, so that they take one descriptor.
std::string claimedFolderOf(const std::string& folder) { return tableFolderOf(std::filesystem::path(folder) / "name"); }

std::shared_ptr<const FileDescriptor> claimIn(const std::string& folder) {
  static std::map<std::string, std::weak_ptr<const FileDescriptor>> claims;
  if (auto known = claims[folder].lock()) return known;
  auto claim = std::make_shared<const FileDescriptor>(openFolder(folder));
  struct flock lock = lockOf(ownTag(), F_RDLCK);
  fcntl(claim->number(), F_OFD_SETLK, &lock);
  claims[folder] = claim;
  return claim;
}

/// Another machine's lock on a folder does not show, so on a network only age can tell.
bool isAbandoned(const FileDescriptor& claimed, off_t tag, const std::string& path) {
  constexpr std::time_t kWeek = std::time_t{7} * 24 * 3600;
  struct flock lock = lockOf(tag, F_WRLCK);
  struct statfs system{};
  struct stat status{};
  if (fcntl(claimed.number(), F_OFD_GETLK, &lock) != 0 || lock.l_type != F_UNLCK ||
      fstatfs(claimed.number(), &system) != 0)
    return false;
  constexpr auto kOverlay = 0x794C7630;
  constexpr auto kXfs = 0x58465342;
  constexpr auto kZfs = 0x2FC12FC1;
  const std::set<std::int64_t> local{
      EXT4_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, TMPFS_MAGIC, kOverlay, kXfs, kZfs};
  return local.contains(system.f_type) ||
         (lstat(path.c_str(), &status) == 0 && std::time(nullptr) - status.st_ctime > kWeek);
}

}  // namespace

HiddenName::HiddenName(const std::string& folder) : claim(claimIn(claimedFolderOf(folder))) {
  static std::atomic<std::uint64_t> count = 0;
  path = std::format("{}/{}{}-{}{}", folder, kPrefix, ownTag(), count++, kSuffix);
}

void removeHidden(const std::string& path) {
  if (path.empty() || unlink(path.c_str()) == 0) return;
  const FileDescriptor folder = FileDescriptor::open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  FolderEntries entries(folder);
  while (const char* name = entries.next()) unlinkat(folder.number(), name, 0);
  rmdir(path.c_str());
}

void clearLeftovers(const std::string& folder) {
  static std::set<std::string> cleared;
  if (!cleared.insert(folder).second) return;
  std::set<std::string> names;
  const FileDescriptor listed = openFolder(folder);
  FolderEntries entries(listed);
  while (const char* entry = entries.next()) {
    std::string_view name = entry;
    if (name.ends_with(kMarkSuffix)) name.remove_suffix(kMarkSuffix.size());
    if (name.starts_with(kPrefix) && name.ends_with(kSuffix)) names.emplace(name);
  }
  for (const std::string& name : names) {
    off_t tag = 0;
    const std::string path = std::filesystem::path(folder) / name;
    const bool isOurs = *std::from_chars(name.data() + kPrefix.size(), name.data() + name.size(), tag).ptr == '-';
    if (isOurs && isAbandoned(openFolder(claimedFolderOf(folder)), tag, path) && finishSwap(path)) removeHidden(path);
  }
}

}  // namespace millrace::rt
