#pragma once

#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/encoding.h>

#include <memory>
#include <vector>

#include "runtime/plugins/parquet/file.h"
#include "runtime/plugins/parquet/leaf_values.h"

namespace millrace::rt::pq {

/// Reads a column chunk into cells, with Arrow's decoders for pages, levels and values.
///
/// A dictionary is checked and converted once, and each value after that is a copy of one of its cells.
class LeafReader {
 public:
  /// `skipped` entries are passed over first, without decompressing whole pages of them.
  LeafReader(Pages pages, LeafValues values, std::int64_t skipped = 0);
  LeafReader(const LeafReader&) = delete;
  LeafReader& operator=(const LeafReader&) = delete;
  ~LeafReader() = default;

  struct Entries {
    std::size_t count;
    Cell* cells;
    /// Null if they are not wanted.
    std::int16_t* definitionLevels = nullptr;
    std::int16_t* repetitionLevels = nullptr;
  };
  /// Gives how many it read, which is fewer only at the end.
  std::size_t read(Entries entries, TextArena& arena);

  [[nodiscard]] const LeafValues& values() const { return values_; }

 private:
  bool nextPage();
  std::span<const std::uint8_t> decompress(std::span<const std::uint8_t> bytes);
  void startDataPage(const parquet::DataPage& page);
  void readFromPage(const Entries& entries, TextArena& arena);
  void decodeValues(std::size_t count, Cell* cells, TextArena& arena);
  void lookUpValues(std::size_t count, Cell* cells);

  Pages pages_;
  Buffer<std::uint8_t> decompressed_;
  const parquet::ColumnDescriptor& column_;
  LeafValues values_;
  std::int64_t toSkip_;
  std::shared_ptr<parquet::Page> page_;
  std::size_t leftInPage_ = 0;
  /// False if the page is known to have no null, so that its levels need not be decoded.
  bool mayHaveNulls_ = true;
  parquet::LevelDecoder definitions_;
  parquet::LevelDecoder repetitions_;
  /// One or the other is for the page.
  std::unique_ptr<parquet::Decoder> decoder_;
  std::unique_ptr<parquet::DictDecoder<parquet::Int32Type>> codes_;
  Buffer<Cell> dictionary_;
  std::size_t dictionarySize_ = 0;
  TextArena dictionaryText_;
  Buffer<std::int16_t> levels_;
  Buffer<char> physical_;
};

/// Reads a leaf in all row groups, until some value does not fit `shape`.
[[nodiscard]] bool holdsMisfit(const File& file, int leaf, const Shape& shape);

}  // namespace millrace::rt::pq
