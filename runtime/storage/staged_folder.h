#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include <vector>
#include "runtime/storage/staged_file.h"

namespace millrace::rt {

/// What makes a folder an ODPS table.
inline constexpr std::string_view kSchemaFileName = "__schema__";

/// Whether `name` is `part-`, five or more digits and the extension of a table format, perhaps compressed.
[[nodiscard]] bool isPartName(std::string_view name);

/// The next part files of a folder, kept in a hidden folder beside it. They go with this object unless published.
///
/// A new folder appears by one rename. An existing one changes places with the hidden one, which has been given links
/// to its other entries; it takes the new parts while it is out of sight, and changes back. So its path shows all the
/// old parts or all the new, while its other entries never move and it stays the folder that a shell may be in.
/// Where folders cannot change places (a mount point, NFS), the parts are renamed into it one by one.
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
  /// Null if there is no such part. The result keeps this object alive.
  [[nodiscard]] std::shared_ptr<const StagedBytes> findPart(const std::string& part) const;

  /// Does whatever is likely to fail in publishing it. Throws JobError.
  void prepareToPublish() const;
  /// Makes its parts the target's only ones. Returns 0 or an error number.
  [[nodiscard]] int publish(const HiddenPathsLock& lock);

 private:
  class Part;

  void hideNextToExistingTarget();
  void linkOtherEntries(const FileDescriptor& real, const FileDescriptor& standIn) const;
  [[nodiscard]] int replaceParts(const FileDescriptor& real, const FileDescriptor& standIn, bool keepsStandIn) const;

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
