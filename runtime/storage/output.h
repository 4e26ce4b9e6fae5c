#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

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

  /// Whether it is kept out of sight until the job succeeds, and does not go straight to a reader.
  [[nodiscard]] virtual bool isStaged() const { return false; }
  /// For one that is staged, in place of write() and finish(): its bytes are this file in a scratch folder, which it
  /// moves.
  virtual void adopt(const std::string& file);
};

/// Part files on their way to a folder, in place of all those that it has. Methods throw JobError.
class FolderOutput {
 public:
  FolderOutput() = default;
  FolderOutput(const FolderOutput&) = delete;
  FolderOutput& operator=(const FolderOutput&) = delete;
  virtual ~FolderOutput() = default;

  /// It is named by partName(). A finished part holds no descriptor.
  [[nodiscard]] virtual std::unique_ptr<Output> createPart(std::int64_t number, std::string_view extension) = 0;
  /// The folder's `__schema__` file.
  [[nodiscard]] virtual std::unique_ptr<Output> createSchema() = 0;
  /// Keeps the parts that the folder has, and gives the number after theirs.
  [[nodiscard]] virtual std::int64_t keepOldParts() = 0;
  /// Every part has been finished. Only a finished folder is committed or read back.
  virtual void finish() = 0;
};

/// 7 and "csv" give `part-00007.csv`. Throws JobError unless that satisfies isPartName().
[[nodiscard]] std::string partName(const std::string& folder, std::int64_t number, std::string_view extension);

}  // namespace millrace::rt
