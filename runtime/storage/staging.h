#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/storage/hadoop_staging.h"
#include "runtime/storage/output.h"
#include "runtime/storage/staged_file.h"
#include "runtime/storage/staged_folder.h"

namespace millrace::rt {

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

  /// Makes an empty folder, from which an output to `path` can adopt files. It lasts as long as `holder` at least.
  [[nodiscard]] std::string makeScratch(const std::string& path, HiddenPath& holder);
  [[nodiscard]] const HadoopStaging& hadoop() const { return hadoop_; }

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
  HadoopStaging hadoop_;
  bool writesThrough_ = false;
};

}  // namespace millrace::rt
