#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/storage/early_sync.h"
#include "runtime/storage/file_descriptor.h"
#include "runtime/storage/hidden_path.h"

namespace millrace::rt {

inline constexpr unsigned kNewFileMode = 0666;

/// What a job has written to a file, and may read back before the file appears.
class StagedBytes {
 public:
  StagedBytes() = default;
  StagedBytes(const StagedBytes&) = delete;
  StagedBytes& operator=(const StagedBytes&) = delete;
  virtual ~StagedBytes() = default;

  [[nodiscard]] virtual std::uint64_t size() const = 0;
  [[nodiscard]] virtual FileDescriptor openForReading() const = 0;
  /// Where another process finds them. Empty if they have no name.
  [[nodiscard]] virtual std::string hiddenPath() const = 0;
};

/// The next contents of a regular file, kept out of sight in its folder. They go with this object unless published.
///
/// Where it can, the file has no name at all, so that not even a kill leaves it behind. That takes a descriptor, so
/// past a share of the open-file limit, and on file systems without O_TMPFILE, it has a hidden name instead.
class StagedFile final : public StagedBytes {
 public:
  /// `target` is absolute and has no links. `name` is the user's spelling of it.
  StagedFile(std::string target, std::string name);
  ~StagedFile() override;

  [[nodiscard]] const std::string& target() const { return target_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::uint64_t size() const override { return adoptedSize_.value_or(early_.size()); }
  [[nodiscard]] FileDescriptor openForReading() const override;
  [[nodiscard]] std::string hiddenPath() const override { return hidden_.exists() ? hidden_.path() : ""; }

  void write(std::string_view bytes);
  void finish();
  /// In place of those two: moves a file of the same file system here.
  void adopt(const std::string& file);

  /// Does whatever is likely to fail in publishing it. Throws JobError.
  void prepareToPublish();
  /// Puts it in the place of its target. Returns 0 or an error number.
  [[nodiscard]] int publish(const HiddenPathsLock& lock);

 private:
  void takeHiddenName(const HiddenPath::Create& create);

  std::string target_;
  std::string name_;
  FileDescriptor file_;
  EarlySync early_;
  HiddenPath hidden_;
  std::optional<std::uint64_t> adoptedSize_;
  bool isNameless_ = false;
};

/// Gives `file` the owner and permissions of what is at `path`, as far as the user and the file system allow.
void inheritPermissions(const FileDescriptor& file, const std::string& path);

}  // namespace millrace::rt
