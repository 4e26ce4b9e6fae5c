#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "runtime/columns/payload.h"
#include "runtime/plugins/parquet/binder.h"
#include "runtime/plugins/parquet/leaf_reader.h"

namespace millrace::rt::pq {

/// Reads one column of a row group into cells. A nested one is put together from the levels of its leaves.
class ColumnReader {
 public:
  /// Only a column that is not nested can skip rows. The arguments must outlive it.
  ColumnReader(const File& file, int rowGroup, const BoundField& column, const Spellings& spellings,
               std::int64_t skippedRows);
  ColumnReader(ColumnReader&&) noexcept;
  ~ColumnReader();

  void read(std::size_t count, Cell* cells, CellBatch& batch);

 private:
  class Cursor;
  struct Node {
    const Shape* shape;
    std::int16_t presentLevel;
    std::int16_t repetitionLevel;
    /// Its leaves are these cursors.
    std::size_t firstLeaf;
    std::size_t leafEnd;
    /// Null if the file lacks the field.
    Cursor* lead;
    std::vector<Node> parts;
  };

  Node addNode(const BoundField& bound, const std::function<std::unique_ptr<LeafReader>(const BoundField&)>& open);
  void readFlat(std::size_t count, Cell* cells, CellBatch& batch);
  void put(const Node& node);
  void putPresent(const Node& node);
  /// Passes the one entry that each leaf has for a null or an empty container.
  void takeEntries(const Node& node);
  void takeNull(const Node& node);
  void takeMisfit(const Cursor& cursor);

  const Shape& shape_;
  /// For a column that is not nested.
  std::unique_ptr<LeafReader> flat_;
  std::vector<std::unique_ptr<Cursor>> cursors_;
  Node root_{};
  PayloadWriter payload_;
  /// Of the row that is being put together.
  std::optional<CellBatch::Problem> problem_;
};

}  // namespace millrace::rt::pq
