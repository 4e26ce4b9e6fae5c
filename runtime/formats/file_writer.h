#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "runtime/abi/options.h"
#include "runtime/abi/shape.h"
#include "runtime/abi/task.h"
#include "runtime/columns/file_format.h"
#include "runtime/storage/address.h"
#include "runtime/storage/staging.h"

namespace millrace::rt {

enum class WriteMode : std::uint8_t { Replace, Append, Insert, Save, Reduce };
inline constexpr auto kWriteModes = std::to_array<std::string_view>({"replace", "append", "insert", "save", "reduce"});

struct WriteOptions {
  /// From those of `write`, where `isOdpsTable` says whether the path is such a table already. Throws JobError.
  [[nodiscard]] static WriteOptions from(const Options& given, bool isOdpsTable = false);

  /// A folder's ends in `/`.
  std::string path;
  Format format = Format::Csv;
  Compression compression = Compression::None;
  char separator = ',';
  bool hasHeader = true;
  std::string null;
  std::vector<std::string> partitionBy;
  WriteMode mode = WriteMode::Replace;
  std::vector<std::string> key;
  /// The old bytes or part files stay as they are, and the rows follow them. Otherwise the rows are all that it will
  /// hold.
  bool addsToOld = false;
  /// And the old bytes do not end their last line.
  bool endsOldLine = false;

  [[nodiscard]] bool isFolder() const { return path.ends_with('/') && !isAddress(path); }
  [[nodiscard]] RowStyle style() const;
};

/// Makes one file of rows that are in the WriteOptions' style. Methods throw JobError.
class FileWriter {
 public:
  FileWriter() = default;
  FileWriter(const FileWriter&) = delete;
  FileWriter& operator=(const FileWriter&) = delete;
  virtual ~FileWriter() = default;

  virtual void add(const Piece& rows) = 0;
  virtual void finish() = 0;
};

/// It writes nothing before the first rows, so a job that fails before them prints nothing.
[[nodiscard]] std::unique_ptr<FileWriter> makeFileWriter(std::unique_ptr<Output> output, const WriteOptions& options,
                                                         std::span<const Shape> columns);

}  // namespace millrace::rt
