#pragma once

#include <list>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "runtime/storage/file_descriptor.h"

namespace millrace::rt {

/// The next contents of a regular file, kept out of sight in its folder. They go with this object unless published.
///
/// Where it can, the file has no name at all, so that not even a kill leaves it behind. That takes a descriptor, so
/// past a share of the open-file limit, and on file systems without O_TMPFILE, it has a hidden name instead.
class StagedFile {
 public:
  /// `target` is absolute and has no links. `name` is the user's spelling of it.
  StagedFile(std::string target, std::string name);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  [[nodiscard]] const std::string& target() const { return target_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }

  void write(std::string_view bytes);
  void finish();
  [[nodiscard]] FileDescriptor openForReading() const;

  /// Puts each in the place of its target. Whatever is likely to fail is done before the first is replaced, and
  /// abandonStagedFiles() waits for the last.
  static void publish(std::span<const std::shared_ptr<StagedFile>> files);

 private:
  /// `create` makes a file at the path it is given, or returns false with errno set.
  template <typename Create>
  void takeHiddenName(const Create& create);
  void prepareToPublish();
  void inheritPermissions() const;

  std::string target_;
  std::string name_;
  FileDescriptor file_;
  std::uint64_t size_ = 0;
  bool isNameless_ = false;
  bool isHidden_ = false;
  /// Its entry in the process's list of hidden names, while `isHidden_`.
  std::list<std::string>::iterator hiddenPath_;
};

/// Removes every staged file that has a name. It is async-signal-safe, and the caller must then end the process:
/// any thread that goes on to stage or publish a file waits for ever.
void abandonStagedFiles();

}  // namespace millrace::rt
