#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/storage/staged_file.h"
#include "runtime/storage/staged_folder.h"

namespace millrace::rt {

/// Bytes on their way to a file or to standard output. Methods throw JobError, or OutputClosed for a closed pipe.
class Output {
 public:
  Output() = default;
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  virtual ~Output() = default;

  virtual void write(std::string_view bytes) = 0;
  /// Everything has been written. Only a finished output is committed or read back.
  virtual void finish() = 0;
};

/// Part files on their way to a folder, in place of all those that it has. Methods throw JobError.
class FolderOutput {
 public:
  FolderOutput() = default;
  FolderOutput(const FolderOutput&) = delete;
  FolderOutput& operator=(const FolderOutput&) = delete;
  virtual ~FolderOutput() = default;

  /// 7 and "csv" give `part-00007.csv`, which must satisfy isPartName(). A finished part holds no descriptor.
  [[nodiscard]] virtual std::unique_ptr<Output> createPart(std::int64_t number, std::string_view extension) = 0;
  /// The folder's `__schema__` file.
  [[nodiscard]] virtual std::unique_ptr<Output> createSchema() = 0;
  /// Keeps the parts that the folder has, and gives the number after theirs.
  [[nodiscard]] virtual std::int64_t keepOldParts() = 0;
  /// Every part has been finished. Only a finished folder is committed or read back.
  virtual void finish() = 0;
};

/// A job's outputs to servers. Methods throw JobError.
class RemoteOutputs {
 public:
  RemoteOutputs() = default;
  RemoteOutputs(const RemoteOutputs&) = delete;
  RemoteOutputs& operator=(const RemoteOutputs&) = delete;
  virtual ~RemoteOutputs() = default;

  /// Where the rows of `address` are, counting what the job has written.
  [[nodiscard]] virtual std::string addressToRead(const std::string& address) const = 0;
  virtual void commit() = 0;
};

/// A job's output files. They appear at commit(), and are discarded if it is never called. One thread uses it at a
/// time.
class Staging {
 public:
  /// "-" is standard output. That, pipes and devices are written straight through, and anything else is staged. A link
  /// stays and its target is replaced. Of two outputs to one file, the last to finish wins. The result must not outlive
  /// this object.
  [[nodiscard]] std::unique_ptr<Output> create(const std::string& path);
  /// `path` ends in `/`. The folder need not exist, but the one that holds it must. Otherwise as create().
  [[nodiscard]] std::unique_ptr<FolderOutput> createFolder(const std::string& path);
  /// The same for the folder that `names` lead to from `root`. Any folders on the way are made, and none of `names` may
  /// be a link.
  [[nodiscard]] std::unique_ptr<FolderOutput> createFolderIn(const std::string& root,
                                                             const std::vector<std::string>& names);
  /// Syncs them, puts them in place, and syncs their folders.
  void commit();
  /// The same now, for the files in one folder.
  void commitFilesIn(const std::string& folder);
  /// Whether commit() has started to change any output. A signal handler may ask.
  [[nodiscard]] static bool hasBegunToCommit();
  /// Whether an output other than "-" goes straight to a reader, so that it cannot be taken back.
  [[nodiscard]] bool writesThrough() const { return writesThrough_; }

  /// What the job has written to `path`, however that was spelled; null if nothing.
  [[nodiscard]] std::shared_ptr<const StagedBytes> find(const std::string& path) const;
  /// The names of the files and folders that the job has written into `folder`.
  [[nodiscard]] std::vector<std::string> namesIn(const std::string& folder) const;
  /// Whether the job has written the folder `path` or one inside it. Neither need exist yet.
  [[nodiscard]] bool hasFolder(const std::string& path) const;
  /// Whether `path` is an old part file, which the job's output to its folder removes.
  [[nodiscard]] bool removes(const std::string& path) const;

  /// If set, they are committed with the files.
  RemoteOutputs* remote = nullptr;

 private:
  class StagedOutput;
  class StagedFolderOutput;

  [[nodiscard]] const StagedFolder* findFolder(const std::string& path) const;
  [[nodiscard]] std::unique_ptr<FolderOutput> stageFolder(const std::string& target, const std::string& path);

  /// By target.
  std::map<std::string, std::shared_ptr<StagedFile>> finished_;
  std::map<std::string, std::shared_ptr<StagedFolder>> finishedFolders_;
  bool writesThrough_ = false;
};

}  // namespace millrace::rt
