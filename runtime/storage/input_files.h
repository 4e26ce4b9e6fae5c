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

/// A file as it was when it was listed, in terms that another machine can check.
struct Stamp {
  /// Empty if no other process can open it.
  std::string location;
  std::uint64_t size = 0;
  std::uint64_t inode = 0;
  /// Zero for a file that the job has written.
  std::int64_t modified = 0;
};

/// One input of a `read`, for another process.
struct Listing {
  std::string path;
  Stamp stamp;
  /// If set, the file need not be found.
  std::optional<std::string> bytes;
  std::optional<std::string> schema;
};

/// A stretch of one file, which owns the records that start in its bytes. A stream belongs to its first.
struct FileSpan {
  /// Where a record of text starts.
  struct Place {
    std::uint64_t offset = 0;
    std::int64_t line = 0;
    std::int64_t record = 0;

    bool operator==(const Place&) const = default;
  };

  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  /// Unless it is given, a pass over text sets this to what it guessed, if it found a record.
  std::optional<Place> from;
  /// A pass sets these: where the next span starts, and whether it has told anyone a line's number.
  std::optional<Place> to;
  bool hasToldLine = false;
};

/// The inputs of one `read`, as they were when it was made. Every pass sees the same bytes: what is appended to a file
/// or written to its path by the job later is not seen, and a file that shrinks or is replaced is an error.
class InputFiles {
 public:
  /// A pattern is "-" or what expandPattern() takes. Nothing is opened yet. Throws JobError.
  InputFiles(const std::vector<std::string>& patterns, InputOptions options, Staging& staging, Pipes& pipes);
  /// Another process's.
  InputFiles(std::vector<Listing> listings, std::string tempDir);

  [[nodiscard]] std::size_t size() const { return files_.size(); }
  [[nodiscard]] const std::string& path(std::size_t index) const { return files_[index].path; }
  /// For a collection, what to connect to; its path is only a name. Empty for anything else.
  [[nodiscard]] const std::string& address(std::size_t index) const { return files_[index].address; }
  /// Whether some input's bytes come only once.
  [[nodiscard]] bool hasPipes() const { return hasPipes_; }
  /// Two listings have the same only if no file was added, removed or changed in between.
  [[nodiscard]] std::string version() const;
  /// As stored. Nothing if there is a pipe or a collection.
  [[nodiscard]] std::optional<std::uint64_t> totalBytes() const;
  /// The text of the `__schema__` file of the ODPS table that it belongs to, or null.
  [[nodiscard]] const std::shared_ptr<const std::string>& schema(std::size_t index) const {
    return files_[index].schema;
  }
  /// The same for the first pattern that is such a table's folder, even one without data.
  [[nodiscard]] const std::shared_ptr<const std::string>& tableSchema() const { return tableSchema_; }
  [[nodiscard]] const std::string& tempDir() const { return tempDir_; }
  /// Starts a pass over one input. Throws JobError.
  [[nodiscard]] std::shared_ptr<Input> open(std::size_t index) const { return files_[index].open(); }
  [[nodiscard]] const Stamp& stamp(std::size_t index) const { return files_[index].stamp; }
  /// It has the file's bytes if `withBytes`, or if there is no other way to them. Throws JobError.
  [[nodiscard]] Listing listing(std::size_t index, bool withBytes) const;

  /// If set, a pass reads only the files of these numbers, and if there is one, perhaps only a span of it.
  std::optional<std::vector<std::size_t>> share;
  std::optional<FileSpan> span;

 private:
  struct File {
    std::string path;
    Stamp stamp;
    std::function<std::shared_ptr<Input>()> open;
    std::shared_ptr<const std::string> schema;
    std::string address;
  };

  File list(const std::string& path, InputOptions options, const Staging& staging, Pipes& pipes);

  std::vector<File> files_;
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
