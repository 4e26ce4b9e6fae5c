#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/formats/file_writer.h"
#include "runtime/plugins/mongodb/lease.h"
#include "runtime/plugins/mongodb/row_encoder.h"

namespace millrace::rt::mongo {

/// One collection that a job writes, which does not change before commit(). Methods throw JobError.
///
/// Rows that replace it go to a collection beside it, which is then renamed. Others wait in a temporary file.
class Target {
 public:
  Target(const std::string& address, std::string tempDir, const std::function<void()>& onWait, bool holdsOthers);
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  ~Target();

  [[nodiscard]] const Server& server() const { return server_; }
  /// The collection that has its rows, as the job would leave them.
  [[nodiscard]] std::string current() const;

  [[nodiscard]] std::unique_ptr<FileWriter> write(const WriteOptions& options, std::span<const Shape> columns);
  /// Straight to a new collection in its database.
  [[nodiscard]] std::unique_ptr<FileWriter> writeBeside(const std::string& collection, std::span<const Shape> columns);
  void commit();

 private:
  /// Documents to append, insert or save.
  struct Waiting {
    WriteMode mode;
    std::vector<std::string> key;
    FileDescriptor file;
  };

  [[nodiscard]] const std::string& collection() const { return server_.address().collection; }
  [[nodiscard]] std::string stagingPrefix() const { return collection() + ".millrace-staged-"; }
  void dropStaged() const;
  [[nodiscard]] bool hasObjectIds() const;
  void requireUsable(const WriteOptions& options, std::span<const Shape> columns) const;
  [[nodiscard]] std::unique_ptr<FileWriter> replace(const WriteOptions& options, std::span<const Shape> columns);
  void apply(const Waiting& waiting, const std::string& to);

  Server server_;
  Lease lease_;
  std::string tempDir_;
  IdMaker ids_;
  int stagedCount_ = 0;
  std::optional<std::string> staged_;
  std::vector<Waiting> waiting_;
};

}  // namespace millrace::rt::mongo
