#include "runtime/storage/staged_folder.h"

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

namespace millrace::rt {
namespace {

namespace fs = std::filesystem;

bool renameWith(unsigned flags, int fromFolder, const char* from, int toFolder, const char* to) {
  return syscall(SYS_renameat2, fromFolder, from, toFolder, to, flags) == 0;
}

bool changePlaces(const std::string& one, const std::string& other) {
  return renameWith(RENAME_EXCHANGE, AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str());
}

FileDescriptor openFolder(const std::string& path) { return FileDescriptor::open(path, O_RDONLY | O_DIRECTORY); }

bool makeFolder(const std::string& path) { return mkdir(path.c_str(), ACCESSPERMS) == 0; }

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

class StagedFolder::Part final : public StagedBytes {
 public:
  Part(std::shared_ptr<const StagedFolder> folder, std::string name)
      : folder_(std::move(folder)), name_(std::move(name)) {}

  [[nodiscard]] std::uint64_t size() const override { return folder_->parts_.at(name_); }
  [[nodiscard]] FileDescriptor openForReading() const override {
    return FileDescriptor::open(folder_->hidden_.path() + "/" + name_, O_RDONLY);
  }

 private:
  std::shared_ptr<const StagedFolder> folder_;
  std::string name_;
};

StagedFolder::StagedFolder(std::string target, std::string name) : target_(std::move(target)), name_(std::move(name)) {
  std::error_code ignored;
  if (fs::is_directory(target_, ignored)) {
    hideNextToExistingTarget();
    return;
  }
  fs::path parent = fs::path(target_).parent_path();
  for (; !fs::exists(parent, ignored); parent = parent.parent_path())
    missingParents_.insert(missingParents_.begin(), parent);
  if (const int error = hidden_.take(parent, makeFolder)) failTo("write", name_, error);
}

/// Starting inside the target and moving out tries everything that publishing will need.
void StagedFolder::hideNextToExistingTarget() {
  if (const int error = hidden_.take(target_, makeFolder)) failTo("write", name_, error);
  const int error = hidden_.take(fs::path(target_).parent_path(), [&](const std::string& path) {
    return std::rename(hidden_.path().c_str(), path.c_str()) == 0;
  });
  isBesideTarget_ = error == 0;
  std::error_code ignored;
  if (isBesideTarget_) {
    inheritPermissions(openFolder(hidden_.path()), target_);
  } else if (error != EXDEV && !fs::equivalent(target_, ".", ignored)) {
    failTo("write", name_,
           "replacing it in one step means writing to the folder that holds it: " +
               std::generic_category().message(error) + "\nhelp: write to a folder inside it");
  }
}

FileDescriptor StagedFolder::createPart(const std::string& part) const {
  const std::string path = hidden_.path() + "/" + part;
  int error = 0;
  {
    // An interrupt must not find the folder filling up again as it is emptied.
    const HiddenPathsLock lock;
    FileDescriptor file = FileDescriptor::open(path, O_CREAT | O_EXCL | O_WRONLY, kNewFileMode);
    if (file.isOpen()) return file;
    error = errno;
  }
  failTo("write", name_ + part, error);
}

std::shared_ptr<const StagedBytes> StagedFolder::findPart(const std::string& part) const {
  return parts_.contains(part) ? std::make_shared<Part>(shared_from_this(), part) : nullptr;
}

void StagedFolder::prepareToPublish() const {
  const FileDescriptor staged = openFolder(hidden_.path());
  if (!staged.isOpen()) failTo("write", name_);
  FolderEntries entries(staged);
  while (const char* name = entries.next()) {
    const bool isUnfinished = !parts_.contains(name);
    if (isUnfinished && unlinkat(staged.number(), name, 0) != 0) failTo("write", name_);
  }
  const FileDescriptor real = openFolder(target_);
  if (!real.isOpen() && errno == ENOENT) return;
  if (!real.isOpen() || access(target_.c_str(), W_OK) != 0) failTo("write", name_);
  for (const auto& [part, size] : parts_) {
    if (faccessat(real.number(), part.c_str(), F_OK, 0) == 0 && !isFile(real, part.c_str()))
      failTo("write", name_ + part, EISDIR);
  }
}

/// What can have no hard link gets a symbolic one, which leads to it once the two folders have changed places.
void StagedFolder::linkOtherEntries(const FileDescriptor& real, const FileDescriptor& standIn) const {
  const std::string_view hiddenName = std::string_view(hidden_.path()).substr(hidden_.path().rfind('/'));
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

int StagedFolder::replaceParts(const FileDescriptor& real, const FileDescriptor& standIn, bool keepsStandIn) const {
  for (const auto& [part, size] : parts_) {
    const char* name = part.c_str();
    if (keepsStandIn) {
      unlinkat(real.number(), name, 0);
      if (linkat(standIn.number(), name, real.number(), name, 0) == 0) continue;
    }
    if (renameat(standIn.number(), name, real.number(), name) != 0) return errno;
  }
  FolderEntries entries(real);
  while (const char* name = entries.next()) {
    const bool isOld = !parts_.contains(name) && isPartFile(real, name);
    if (isOld && unlinkat(real.number(), name, 0) != 0) return errno;
  }
  return entries.error();
}

int StagedFolder::publish(const HiddenPathsLock& lock) {
  const FileDescriptor real = openFolder(target_);
  if (!real.isOpen()) {
    if (errno != ENOENT) return errno;
    for (const std::string& parent : missingParents_) {
      if (!makeFolder(parent) && errno != EEXIST) return errno;
    }
    if (std::rename(hidden_.path().c_str(), target_.c_str()) != 0) return errno;
    hidden_.release(lock);
    return 0;
  }
  const FileDescriptor standIn = openFolder(hidden_.path());
  if (!standIn.isOpen()) return errno;
  if (isBesideTarget_) linkOtherEntries(real, standIn);
  const bool hasChangedPlaces = isBesideTarget_ && changePlaces(hidden_.path(), target_);
  const int error = replaceParts(real, standIn, hasChangedPlaces);
  if (!hasChangedPlaces) return error;
  if (!changePlaces(hidden_.path(), target_)) {
    // The hidden name is now the user's own folder's, so it must not be removed.
    hidden_.release(lock);
    return errno;
  }
  rescueNewEntries(real, standIn);
  return error;
}

}  // namespace millrace::rt
