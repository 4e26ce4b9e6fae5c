#include "runtime/storage/staged_file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <random>
#include <tuple>

namespace millrace::rt {
namespace {

constexpr unsigned kNewFileMode = 0666;

std::atomic<rlim_t> namelessCount = 0;
std::atomic_flag hiddenPathsAreLocked;
/// A signal may come while the process exits.
[[clang::no_destroy]] std::list<std::string> hiddenPaths;

/// Signals stay blocked, so that a handler never waits for the thread that it interrupted.
sigset_t lockHiddenPaths() {
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &previous);
  while (hiddenPathsAreLocked.test_and_set(std::memory_order_acquire)) __builtin_ia32_pause();
  return previous;
}

/// Keeps `hiddenPaths` in step with the disk. Its holder must not allocate or free: the handler that is waiting for it
/// may have interrupted malloc.
class HiddenPathsLock {
 public:
  HiddenPathsLock() : signals_(lockHiddenPaths()) {}
  HiddenPathsLock(const HiddenPathsLock&) = delete;
  HiddenPathsLock& operator=(const HiddenPathsLock&) = delete;
  ~HiddenPathsLock() {
    hiddenPathsAreLocked.clear(std::memory_order_release);
    pthread_sigmask(SIG_SETMASK, &signals_, nullptr);
  }

 private:
  sigset_t signals_;
};

bool canAffordNamelessFile() {
  rlimit limit{};
  // Only /proc can give such a file its name later.
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 && namelessCount < limit.rlim_cur / 4 &&
         access("/proc/self/fd", X_OK) == 0;
}

std::string folderOf(const std::string& path) { return std::filesystem::path(path).parent_path(); }

}  // namespace

template <typename Create>
void StagedFile::takeHiddenName(const Create& create) {
  std::random_device random;
  const std::uint64_t tag = std::uniform_int_distribution<std::uint64_t>()(random);
  std::list<std::string> entry = {folderOf(target_) + "/.millrace-" + std::to_string(tag) + ".tmp"};
  int error = 0;
  {
    const HiddenPathsLock lock;
    isHidden_ = create(entry.front());
    error = errno;
    hiddenPath_ = entry.begin();
    if (isHidden_) hiddenPaths.splice(hiddenPaths.end(), entry);
  }
  if (!isHidden_) failTo("write", name_, error);
}

StagedFile::StagedFile(std::string target, std::string name) : target_(std::move(target)), name_(std::move(name)) {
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
  inheritPermissions();
}

StagedFile::~StagedFile() {
  if (isNameless_) --namelessCount;
  if (!isHidden_) return;
  std::list<std::string> entry;
  const HiddenPathsLock lock;
  unlink(hiddenPath_->c_str());
  entry.splice(entry.end(), hiddenPaths, hiddenPath_);
}

/// As far as the user and the file system allow.
void StagedFile::inheritPermissions() const {
  struct stat old{};
  if (stat(target_.c_str(), &old) != 0) return;
  if (fchown(file_.number(), old.st_uid, old.st_gid) != 0)
    std::ignore = fchown(file_.number(), static_cast<uid_t>(-1), old.st_gid);
  fchmod(file_.number(), old.st_mode & ACCESSPERMS);
}

void StagedFile::write(std::string_view bytes) {
  if (!file_.writeAll(bytes)) failTo("write", name_);
  size_ += bytes.size();
}

void StagedFile::finish() {
  // A network file system reports a full disk only when a descriptor is closed.
  if (!isNameless_ && !file_.close()) failTo("write", name_);
}

FileDescriptor StagedFile::openForReading() const {
  if (isNameless_) return FileDescriptor::duplicate(file_.number());
  return FileDescriptor::open(isHidden_ ? *hiddenPath_ : target_, O_RDONLY);
}

void StagedFile::prepareToPublish() {
  std::error_code ignored;
  if (std::filesystem::is_directory(target_, ignored)) failTo("write", name_, EISDIR);
  if (isHidden_) return;
  const std::string self = "/proc/self/fd/" + std::to_string(file_.number());
  takeHiddenName([&](const std::string& path) {
    return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
  });
}

void StagedFile::publish(std::span<const std::shared_ptr<StagedFile>> files) {
  for (const auto& file : files) file->prepareToPublish();
  std::list<std::string> entries;
  int error = 0;
  {
    const HiddenPathsLock lock;
    for (; !files.empty(); files = files.subspan(1)) {
      StagedFile& file = *files.front();
      if (std::rename(file.hiddenPath_->c_str(), file.target_.c_str()) != 0) {
        error = errno;
        break;
      }
      entries.splice(entries.end(), hiddenPaths, file.hiddenPath_);
      file.isHidden_ = false;
    }
  }
  if (!files.empty()) failTo("replace", files.front()->name_, error);
}

void abandonStagedFiles() {
  lockHiddenPaths();
  for (const std::string& path : hiddenPaths) unlink(path.c_str());
}

}  // namespace millrace::rt
