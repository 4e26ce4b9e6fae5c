#pragma once

#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include <memory>
#include <string>
#include <vector>

#include "runtime/columns/reading.h"

namespace millrace::rt::pq {

/// A column of a file, or a part of one. Levels are those of the format: see its notes on nested encoding.
struct Field {
  /// What its values are, with `parts` left empty.
  Shape shape;
  /// It is not null from this definition level on. A container has entries from the next one on.
  std::int16_t presentLevel = 0;
  /// Of a container's later entries.
  std::int16_t repetitionLevel = 0;
  /// Unless it is nested: the number of its column chunk.
  int leaf = -1;
  std::vector<Field> parts;

  [[nodiscard]] Shape wholeShape() const;
};

struct Pages {
  std::unique_ptr<parquet::PageReader> reader;
  /// It leaves them compressed, for unsnappy().
  bool areSnappy = false;
};

/// An open Parquet file. Any threads may read its row groups.
class File {
 public:
  File(const Reading& reading, const FileRead& read);

  [[nodiscard]] const std::vector<Field>& columns() const { return columns_; }
  [[nodiscard]] const parquet::FileMetaData& metadata() const { return *metadata_; }
  [[nodiscard]] const parquet::ColumnDescriptor& describe(int leaf) const { return *metadata_->schema()->Column(leaf); }
  [[nodiscard]] Pages pagesOf(int rowGroup, int leaf) const;

  /// Its column chunks are too large to hold, and are read a little at a time.
  [[nodiscard]] bool isStreamed() const { return properties_.is_buffered_stream_enabled(); }

 private:
  parquet::ReaderProperties properties_;
  std::shared_ptr<arrow::io::RandomAccessFile> input_;
  std::unique_ptr<parquet::ParquetFileReader> reader_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::vector<Field> columns_;
};

/// Gives whatever Arrow throws the name of the file.
template <typename Action>
auto inFile(const std::string& name, const Action& action) {
  try {
    return action();
  } catch (const parquet::ParquetException& error) {
    failTo("read", name, "it is not Parquet, or is damaged: " + printable(error.what()));
  }
}

}  // namespace millrace::rt::pq
