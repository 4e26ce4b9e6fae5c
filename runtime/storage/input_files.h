#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/storage/input.h"
#include "runtime/storage/pipes.h"
#include "runtime/storage/staging.h"

namespace millrace::rt {

struct InputOptions {
  /// A pattern that finds no file is not an error.
  bool missingOk = false;
  /// More than one pass may be made, so pipes must keep their bytes.
  bool readRepeatedly = false;
};

/// The inputs of one `read`, as they were when it was made. Every pass sees the same bytes: what is appended to a file
/// or written to its path by the job later is not seen, and a file that shrinks or is replaced is an error.
class InputFiles {
 public:
  /// A pattern is "-" or what expandPattern() takes. Nothing is opened yet. Throws JobError.
  InputFiles(const std::vector<std::string>& patterns, InputOptions options, Staging& staging, Pipes& pipes);

  [[nodiscard]] std::size_t size() const { return files_.size(); }
  [[nodiscard]] const std::string& path(std::size_t index) const { return files_[index].path; }
  /// For a collection, what to connect to; its path is only a name. Empty for anything else.
  [[nodiscard]] const std::string& address(std::size_t index) const { return files_[index].address; }
  /// Whether some input's bytes come only once.
  [[nodiscard]] bool hasPipes() const { return hasPipes_; }
  /// Two listings have the same only if no file was added, removed or changed in between.
  [[nodiscard]] const std::string& version() const { return version_; }
  /// As stored. Nothing if there is a pipe or a collection.
  [[nodiscard]] std::optional<std::uint64_t> totalBytes() const { return totalBytes_; }
  /// The text of the `__schema__` file of the ODPS table that it belongs to, or null.
  [[nodiscard]] const std::shared_ptr<const std::string>& schema(std::size_t index) const {
    return files_[index].schema;
  }
  /// The same for the first pattern that is such a table's folder, even one without data.
  [[nodiscard]] const std::shared_ptr<const std::string>& tableSchema() const { return tableSchema_; }
  [[nodiscard]] const std::string& tempDir() const { return tempDir_; }
  /// Starts a pass over one input. Throws JobError.
  [[nodiscard]] std::shared_ptr<Input> open(std::size_t index) const { return files_[index].open(); }

 private:
  struct File {
    std::string path;
    std::function<std::shared_ptr<Input>()> open;
    std::shared_ptr<const std::string> schema;
    std::string address;
  };

  /// Gives how to open it.
  std::function<std::shared_ptr<Input>()> list(const std::string& path, InputOptions options, const Staging& staging,
                                               Pipes& pipes);

  std::vector<File> files_;
  std::string version_;
  std::optional<std::uint64_t> totalBytes_ = 0;
  std::shared_ptr<const std::string> tableSchema_;
  std::string tempDir_;
  bool hasPipes_ = false;
};

/// The text of the `__schema__` file in `folder`, counting one that the job has written; null if there is none.
[[nodiscard]] std::shared_ptr<const std::string> readSchemaFile(const std::string& folder, const Staging& staging);

/// A regular file as the job would leave it now; null if there is none. Throws JobError.
[[nodiscard]] std::shared_ptr<Input> openAsStaged(const std::string& path, const Staging& staging);

/// Gives `take` all of an input's bytes, a piece at a time.
void forEachPiece(Input& input, const std::function<void(std::string_view)>& take);
inline void copyAll(Input& from, Output& to) {
  forEachPiece(from, [&](std::string_view bytes) { to.write(bytes); });
}

}  // namespace millrace::rt
