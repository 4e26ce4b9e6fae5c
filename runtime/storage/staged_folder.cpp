#include "runtime/storage/staged_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "runtime/storage/leftovers.h"

namespace millrace::rt {
namespace {

namespace fs = std::filesystem;

bool makeFolder(const std::string& path) { return mkdir(path.c_str(), ACCESSPERMS) == 0; }

}  // namespace

class StagedFolder::Part final : public StagedBytes {
 public:
  Part(std::shared_ptr<const StagedFolder> folder, std::string name)
      : folder_(std::move(folder)), name_(std::move(name)) {}

  [[nodiscard]] std::uint64_t size() const override { return folder_->parts_.at(name_); }
  [[nodiscard]] FileDescriptor openForReading() const override { return FileDescriptor::open(hiddenPath(), O_RDONLY); }
  [[nodiscard]] std::string hiddenPath() const override { return folder_->hidden_.path() + "/" + name_; }

 private:
  std::shared_ptr<const StagedFolder> folder_;
  std::string name_;
};

StagedFolder::StagedFolder(std::string target, std::string name) : target_(std::move(target)), name_(std::move(name)) {
  std::error_code ignored;
  clearLeftovers(fs::path(target_).parent_path());
  if (fs::is_directory(target_, ignored)) {
    clearLeftovers(target_);
    hideNextToExistingTarget();
    return;
  }
  fs::path parent = fs::path(target_).parent_path();
  for (; !fs::exists(parent, ignored); parent = parent.parent_path())
    missingParents_.insert(missingParents_.begin(), parent);
  clearLeftovers(parent);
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

void StagedFolder::adoptPart(const std::string& part, const std::string& file) {
  const std::string path = hidden_.path() + "/" + part;
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  const auto renameError = [&] {
    const HiddenPathsLock lock;
    return std::rename(file.c_str(), path.c_str()) == 0 ? 0 : errno;
  }();
  if (error || renameError != 0) failTo("write", name_ + part, error ? error.value() : renameError);
  addPart(part, size);
}

void StagedFolder::keepPartsOf(const StagedFolder* earlier) {
  const std::string from = earlier != nullptr ? earlier->hidden_.path() : target_;
  const FileDescriptor old = openFolder(from);
  if (!old.isOpen() && errno == ENOENT) return;
  FolderEntries entries(old);
  while (const char* name = entries.next()) {
    std::error_code error;
    const std::uintmax_t size = isPartName(name) ? fs::file_size(fs::path(from) / name, error) : 0;
    if (!isPartName(name) || error == std::errc::is_a_directory) continue;
    const std::string path = hidden_.path() + "/" + name;
    const auto linkError = [&] {
      const HiddenPathsLock lock;
      return linkat(old.number(), name, AT_FDCWD, path.c_str(), 0) == 0 ? 0 : errno;
    }();
    if (error || linkError != 0) failTo("keep", name_ + name, error ? error.value() : linkError);
    addPart(name, size);
  }
  if (entries.error() != 0) failTo("list", name_, entries.error());
}

std::vector<std::string> StagedFolder::changedFolders() const {
  std::vector<std::string> folders{target_, fs::path(target_).parent_path()};
  for (const std::string& parent : missingParents_) folders.push_back(fs::path(parent).parent_path());
  return folders;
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
    if (isUnfinished) continue;
    if (const FileDescriptor part(openat(staged.number(), name, O_RDONLY | O_CLOEXEC)); !part.sync())
      failTo("write", name_ + name);
  }
  if (!staged.sync()) failTo("write", name_);
  const FileDescriptor real = openFolder(target_);
  if (!real.isOpen() && errno == ENOENT) return;
  if (!real.isOpen() || access(target_.c_str(), W_OK) != 0) failTo("write", name_);
  for (const auto& [part, size] : parts_) {
    if (std::error_code ignored; fs::is_directory(fs::symlink_status(fs::path(target_) / part, ignored)))
      failTo("write", name_ + part, EISDIR);
  }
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
  const SwapOutcome outcome = swapParts(hidden_.path(), target_, isBesideTarget_);
  // The hidden name is then the user's own folder's, so it must not be removed.
  if (outcome.isDisplaced) hidden_.release(lock);
  return outcome.error;
}

}  // namespace millrace::rt
