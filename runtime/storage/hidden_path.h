#pragma once

#include <csignal>
#include <functional>
#include <list>
#include <memory>
#include <string>

namespace millrace::rt {

/// Holds off signals and abandonStagedFiles() while hidden paths change on disk. Its holder must not allocate or free:
/// the handler that is waiting for it may have interrupted malloc.
class HiddenPathsLock {
 public:
  HiddenPathsLock();
  HiddenPathsLock(const HiddenPathsLock&) = delete;
  HiddenPathsLock& operator=(const HiddenPathsLock&) = delete;
  ~HiddenPathsLock();

 private:
  sigset_t signals_;
};

/// A file, or a folder of files, under a random hidden name. It is removed with this object, or by an interrupt.
class HiddenPath {
 public:
  /// Runs under the lock. It makes something at the path that it is given, or returns false with errno set.
  using Create = std::function<bool(const std::string&)>;

  HiddenPath() = default;
  HiddenPath(const HiddenPath&) = delete;
  HiddenPath& operator=(const HiddenPath&) = delete;
  ~HiddenPath();

  /// Takes a name in `folder`. If it had one, `create` must move what is there. Returns 0 or an error number.
  [[nodiscard]] int take(const std::string& folder, const Create& create);
  /// The same for a name that only its holder can have.
  [[nodiscard]] int takeExactly(const std::string& path, const Create& create);
  /// What was there has been renamed, or must stay.
  void release(const HiddenPathsLock& /*held*/) { entry_->clear(); }

  [[nodiscard]] bool exists() const { return isListed_ && !entry_->empty(); }
  [[nodiscard]] const std::string& path() const { return *entry_; }

 private:
  /// Its place in the process's list of hidden paths, once `isListed_`.
  std::list<std::string>::iterator entry_;
  bool isListed_ = false;
  std::shared_ptr<const void> claim_;
};

/// Removes every hidden path. It is async-signal-safe, and the caller must then end the process: any thread that goes
/// on to stage or publish a file waits for ever.
void abandonStagedFiles();

}  // namespace millrace::rt
