// Where a table's rows go.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/abi/stage.h"
#include "runtime/exec/console.h"
#include "runtime/formats/file_writer.h"

namespace millrace::rt {

/// A stage's output columns, with those that were found in the data. Throws JobError if two have one name.
[[nodiscard]] std::vector<Shape> headingsOf(const Stage& stage);

class Destination {
 public:
  explicit Destination(RowStyle style) : style_(style) {}
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  virtual ~Destination() = default;

  [[nodiscard]] const RowStyle& style() const { return style_; }
  virtual void begin(std::vector<Shape> columns) = 0;
  /// In parallel: the Piece::part for rows with these values of the `partition_by` columns.
  virtual std::int64_t numberPartition(const std::vector<std::optional<std::string>>& /*values*/) { return 0; }
  /// Takes whole rows. False if it wants no more.
  virtual bool add(const Piece& rows) = 0;
  virtual void finish() = 0;

  /// What another process needs to write its files.
  struct Files {
    WriteOptions options;
    /// More than one after `reshuffle`.
    std::int64_t partCount = 1;
  };
  /// Nothing unless it can adopt().
  [[nodiscard]] virtual std::optional<Files> files() const { return std::nullopt; }
  /// In place of add(): moves a file from a scratch folder, which holds the next rows of that part. Unless a folder has
  /// one part or partitions, it holds them all, after any old bytes.
  virtual void adopt(const std::string& file, std::int64_t part);

 private:
  RowStyle style_;
};

/// One file, or the console for "-".
[[nodiscard]] std::unique_ptr<Destination> makeFile(WriteOptions options, Staging& staging, Console& console);
/// An aligned table on the console.
[[nodiscard]] std::unique_ptr<Destination> makeAligned(Console& console, std::int64_t maxRows);

using MakeWriter = std::move_only_function<std::unique_ptr<FileWriter>(std::span<const Shape> columns)>;
[[nodiscard]] std::unique_ptr<Destination> makeFromWriter(RowStyle style, MakeWriter makeWriter);

}  // namespace millrace::rt
