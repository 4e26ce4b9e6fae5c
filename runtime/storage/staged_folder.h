#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/storage/folder_swap.h"
#include "runtime/storage/staged_file.h"

namespace millrace::rt {

/// The next part files of a folder, kept in a hidden folder beside it. They go with this object unless published.
/// A new folder appears by one rename, and an existing one takes them by swapParts().
class StagedFolder : public std::enable_shared_from_this<StagedFolder> {
 public:
  /// The size of each, by name.
  using Parts = std::map<std::string, std::uint64_t, std::less<>>;

  /// `target` is absolute and has no links, and any folders above it that are missing are made as it is published.
  /// `name` is the user's spelling of it, which ends in `/`. Throws JobError.
  StagedFolder(std::string target, std::string name);

  [[nodiscard]] const std::string& target() const { return target_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Parts& parts() const { return parts_; }

  /// Opens a new file, which becomes a part with addPart(). Throws JobError.
  [[nodiscard]] FileDescriptor createPart(const std::string& part) const;
  void addPart(const std::string& part, std::uint64_t size) { parts_[part] = size; }
  /// Makes a part of a file of the same file system, by moving it. Throws JobError.
  void adoptPart(const std::string& part, const std::string& file);
  /// Takes in those of an earlier output to its target, or if that is null the target's own. Throws JobError.
  void keepPartsOf(const StagedFolder* earlier);
  /// Null if there is no such part. The result keeps this object alive.
  [[nodiscard]] std::shared_ptr<const StagedBytes> findPart(const std::string& part) const;

  /// Does whatever is likely to fail in publishing it. Throws JobError.
  void prepareToPublish() const;
  /// Makes its parts the target's only ones. Returns 0 or an error number.
  [[nodiscard]] int publish(const HiddenPathsLock& lock);

  /// Those whose names publishing changes.
  [[nodiscard]] std::vector<std::string> changedFolders() const;

 private:
  class Part;

  void hideNextToExistingTarget();
  std::string target_;
  std::string name_;
  /// Outermost first.
  std::vector<std::string> missingParents_;
  HiddenPath hidden_;
  /// False if the hidden folder had to stay inside the target.
  bool isBesideTarget_ = true;
  Parts parts_;
};

}  // namespace millrace::rt
