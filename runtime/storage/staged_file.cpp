#include "runtime/storage/staged_file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <filesystem>
#include <tuple>

#include "runtime/storage/leftovers.h"

namespace millrace::rt {
namespace {

std::atomic<rlim_t> namelessCount = 0;

bool canAffordNamelessFile() {
  rlimit limit{};
  // Only /proc can give such a file its name later.
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 && namelessCount < limit.rlim_cur / 4 &&
         access("/proc/self/fd", X_OK) == 0;
}

std::string folderOf(const std::string& path) { return std::filesystem::path(path).parent_path(); }

}  // namespace

void StagedFile::takeHiddenName(const HiddenPath::Create& create) {
  if (const int error = hidden_.take(folderOf(target_), create)) failTo("write", name_, error);
}

StagedFile::StagedFile(std::string target, std::string name) : target_(std::move(target)), name_(std::move(name)) {
  clearLeftovers(folderOf(target_));
  if (canAffordNamelessFile()) file_ = FileDescriptor::open(folderOf(target_), O_TMPFILE | O_RDWR, kNewFileMode);
  isNameless_ = file_.isOpen();
  if (isNameless_) {
    ++namelessCount;
  } else {
    takeHiddenName([&](const std::string& path) {
      file_ = FileDescriptor::open(path, O_CREAT | O_EXCL | O_WRONLY, kNewFileMode);
      return file_.isOpen();
    });
  }
  inheritPermissions(file_, target_);
}

StagedFile::~StagedFile() {
  if (isNameless_) --namelessCount;
}

void StagedFile::write(std::string_view bytes) {
  if (!early_.write(file_, bytes)) failTo("write", name_);
}

void StagedFile::finish() {
  if (!early_.finish()) failTo("write", name_);
  // A network file system reports a full disk only when a descriptor is closed.
  if (!isNameless_ && (!file_.sync() || !file_.close())) failTo("write", name_);
}

void StagedFile::adopt(const std::string& file) {
  const std::string empty = hiddenPath();
  takeHiddenName([&](const std::string& path) {
    return std::rename(file.c_str(), path.c_str()) == 0 && (empty.empty() || unlink(empty.c_str()) == 0);
  });
  if (std::exchange(isNameless_, false)) --namelessCount;
  file_ = FileDescriptor::open(hidden_.path(), O_RDONLY);
  struct stat status{};
  if (fstat(file_.number(), &status) != 0) failTo("write", name_);
  adoptedSize_ = status.st_size;
  inheritPermissions(file_, target_);
  finish();
}

FileDescriptor StagedFile::openForReading() const {
  if (isNameless_) return FileDescriptor::duplicate(file_.number());
  return FileDescriptor::open(hidden_.exists() ? hidden_.path() : target_, O_RDONLY);
}

void StagedFile::prepareToPublish() {
  std::error_code ignored;
  if (std::filesystem::is_directory(target_, ignored)) failTo("write", name_, EISDIR);
  if (hidden_.exists()) return;
  if (!file_.sync()) failTo("write", name_);
  const std::string self = "/proc/self/fd/" + std::to_string(file_.number());
  takeHiddenName([&](const std::string& path) {
    return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
  });
}

int StagedFile::publish(const HiddenPathsLock& lock) {
  if (std::rename(hidden_.path().c_str(), target_.c_str()) != 0) return errno;
  hidden_.release(lock);
  return 0;
}

void inheritPermissions(const FileDescriptor& file, const std::string& path) {
  struct stat old{};
  if (stat(path.c_str(), &old) != 0) return;
  if (fchown(file.number(), old.st_uid, old.st_gid) != 0)
    std::ignore = fchown(file.number(), static_cast<uid_t>(-1), old.st_gid);
  fchmod(file.number(), old.st_mode & ACCESSPERMS);
}

}  // namespace millrace::rt
