// Files such as `hdfs://host/path` and `s3a://bucket/key`, which a job on a cluster reaches through Hadoop's
// FileSystem.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/storage/input.h"

namespace millrace::rt {

/// Any threads may use it. Methods throw JobError.
class HadoopFiles {
 public:
  struct Status {
    bool isFolder = false;
    std::uint64_t size = 0;
    std::int64_t modified = 0;

    bool operator==(const Status&) const = default;
  };

  struct Move {
    std::string from;
    std::string to;
  };

  HadoopFiles() = default;
  HadoopFiles(const HadoopFiles&) = delete;
  HadoopFiles& operator=(const HadoopFiles&) = delete;
  virtual ~HadoopFiles() = default;

  /// Nothing if there is no such file or folder.
  [[nodiscard]] virtual std::optional<Status> status(const std::string& path) = 0;
  [[nodiscard]] virtual std::vector<std::string> namesIn(const std::string& folder) = 0;
  /// Fills all of `into`.
  virtual void read(const std::string& path, std::uint64_t offset, std::span<char> into) = 0;
  /// The first call makes the file, and the folders above it.
  virtual void append(const std::string& path, std::string_view bytes) = 0;
  virtual void close(const std::string& path) = 0;
  /// All of them in order, even if this process ends meanwhile, or after a failure none. The folders above each `to`
  /// are made, and it takes the permissions of what an earlier move took from there.
  virtual void rename(std::span<const Move> moves) = 0;
  /// Makes a private folder that goes, with all that it holds, when the job ends.
  virtual void makeTemporary(const std::string& folder) = 0;
  /// Has a file or a folder go then too.
  virtual void discard(const std::string& path) = 0;
};

/// Null unless the job runs on a cluster.
[[nodiscard]] HadoopFiles*& hadoopFiles();

/// How many bytes its `scheme://authority/` has; 0 if it has none, is a collection or a `file:`, or there are no
/// hadoopFiles().
[[nodiscard]] std::size_t hadoopRootSize(std::string_view path);
[[nodiscard]] inline bool isHadoopPath(std::string_view path) { return hadoopRootSize(path) != 0; }

/// Throws JobError unless the file is still as it was `listed`.
[[nodiscard]] std::shared_ptr<Input> openHadoopFile(const std::string& path, const HadoopFiles::Status& listed);

}  // namespace millrace::rt
