#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "runtime/storage/hadoop_files.h"
#include "runtime/storage/output.h"

namespace millrace::rt {

/// The part of Staging for hadoopFiles(). Outputs wait in a hidden folder beside their target. Methods throw JobError.
class HadoopStaging {
 public:
  [[nodiscard]] std::unique_ptr<Output> create(const std::string& path);
  /// The folder that `names` lead to from `root`.
  [[nodiscard]] std::unique_ptr<FolderOutput> createFolder(const std::string& root,
                                                           const std::vector<std::string>& names);
  /// A new one, which goes when the job ends, and from which a rename can reach `target`.
  [[nodiscard]] std::string hiddenPathFor(const std::string& target);
  /// Whether reading that pattern would find one of its outputs, or what one replaces.
  [[nodiscard]] bool isFoundBy(const std::string& given) const;
  void commit();

 private:
  class File;
  class Folder;

  struct Finished {
    std::string hidden;
    /// The path that was given to `write`.
    std::string root;
    /// Those of a folder.
    std::vector<std::string> names;
    bool isFolder = false;
  };

  void requireRoom(const std::string& target, bool isFolder) const;
  [[nodiscard]] static std::vector<HadoopFiles::Move> movesFor(const std::string& target, const Finished& output,
                                                               const std::string& aside);

  /// By the folder that holds each.
  std::map<std::string, std::string> hiddenFolders_;
  std::size_t hiddenCount_ = 0;
  /// By target.
  std::map<std::string, Finished> finished_;
};

/// A name that no other process, on any machine, will choose.
[[nodiscard]] std::string randomName();

}  // namespace millrace::rt
