#include "runtime/storage/hidden_path.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>

#include "runtime/storage/file_descriptor.h"
#include "runtime/storage/leftovers.h"

namespace millrace::rt {
namespace {

std::atomic_flag hiddenPathsAreLocked;
/// A signal may come while the process exits. Released paths are empty.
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

}  // namespace

HiddenPathsLock::HiddenPathsLock() : signals_(lockHiddenPaths()) {}

HiddenPathsLock::~HiddenPathsLock() {
  hiddenPathsAreLocked.clear(std::memory_order_release);
  pthread_sigmask(SIG_SETMASK, &signals_, nullptr);
}

HiddenPath::~HiddenPath() {
  if (!isListed_) return;
  std::list<std::string> freedAfterLock;
  const HiddenPathsLock lock;
  removeHidden(*entry_);
  freedAfterLock.splice(freedAfterLock.end(), hiddenPaths, entry_);
}

int HiddenPath::take(const std::string& folder, const Create& create) {
  HiddenName name(folder);
  const int error = takeExactly(name.path, create);
  if (error == 0) claim_ = std::move(name.claim);
  return error;
}

int HiddenPath::takeExactly(const std::string& path, const Create& create) {
  std::list<std::string> spare = {path};
  const HiddenPathsLock lock;
  if (!create(spare.front())) return errno;
  if (isListed_) spare.splice(spare.end(), hiddenPaths, entry_);
  entry_ = spare.begin();
  hiddenPaths.splice(hiddenPaths.end(), spare, entry_);
  isListed_ = true;
  return 0;
}

void abandonStagedFiles() {
  lockHiddenPaths();
  for (const std::string& path : hiddenPaths) removeHidden(path);
}

}  // namespace millrace::rt
