#include "runtime/plugins/parquet/column_reader.h"

#include <array>
#include <ranges>

namespace millrace::rt::pq {

namespace {

using Kind = Shape::Kind;

[[noreturn]] void refuseShortColumn() { throw parquet::ParquetException("a column has too few values"); }

}  // namespace

/// A leaf's entries, one at a time. It always has the next one at hand, if there is any.
class ColumnReader::Cursor {
 public:
  explicit Cursor(std::unique_ptr<LeafReader> reader) : reader_(std::move(reader)) { refill(); }

  [[nodiscard]] std::int16_t definitionLevel() const { return definitions_[next_]; }
  /// At the end it is 0, as for a new row.
  [[nodiscard]] std::int16_t repetitionLevel() const { return repetitions_[next_]; }
  [[nodiscard]] Cell cell() const { return cells_[next_]; }
  [[nodiscard]] const LeafValues& values() const { return reader_->values(); }

  void advance() {
    if (++next_ < count_) [[likely]]
      return;
    if (count_ == 0) refuseShortColumn();
    refill();
  }

 private:
  static constexpr std::size_t kEntries = 512;

  [[gnu::noinline]] void refill() {
    arena_.clear();
    next_ = 0;
    definitions_[0] = repetitions_[0] = 0;
    cells_[0] = kNullCell;
    count_ = reader_->read({.count = kEntries,
                            .cells = cells_.data(),
                            .definitionLevels = definitions_.data(),
                            .repetitionLevels = repetitions_.data()},
                           arena_);
  }

  std::unique_ptr<LeafReader> reader_;
  TextArena arena_;
  std::size_t next_ = 0;
  std::size_t count_ = 0;
  std::array<std::int16_t, kEntries> definitions_{};
  std::array<std::int16_t, kEntries> repetitions_{};
  std::array<Cell, kEntries> cells_{};
};

ColumnReader::ColumnReader(const File& file, int rowGroup, const BoundField& column, const Spellings& spellings,
                           std::int64_t skippedRows)
    : shape_(*column.shape) {
  const auto open = [&](const BoundField& leaf) {
    return std::make_unique<LeafReader>(
        file.pagesOf(rowGroup, leaf.field->leaf),
        LeafValues(file.describe(leaf.field->leaf), *leaf.shape, spellings, leaf.isBase64), skippedRows);
  };
  if (shape_.isNested()) {
    root_ = addNode(column, open);
  } else {
    flat_ = open(column);
  }
}

ColumnReader::ColumnReader(ColumnReader&&) noexcept = default;
ColumnReader::~ColumnReader() = default;

ColumnReader::Node ColumnReader::addNode(const BoundField& bound,
                                         const std::function<std::unique_ptr<LeafReader>(const BoundField&)>& open) {
  if (bound.field == nullptr) return {.shape = bound.shape};
  Node node{.shape = bound.shape,
            .presentLevel = bound.field->presentLevel,
            .repetitionLevel = bound.field->repetitionLevel,
            .firstLeaf = cursors_.size()};
  if (!bound.shape->isNested()) cursors_.push_back(std::make_unique<Cursor>(open(bound)));
  for (const BoundField& part : bound.parts) node.parts.push_back(addNode(part, open));
  node.leafEnd = cursors_.size();
  if (node.leafEnd == node.firstLeaf) throw parquet::ParquetException("a group has none of the fields that are wanted");
  node.lead = cursors_[node.firstLeaf].get();
  return node;
}

void ColumnReader::read(std::size_t count, Cell* cells, CellBatch& batch) {
  if (flat_) {
    readFlat(count, cells, batch);
    return;
  }
  for (std::size_t row = 0; row < count; ++row) {
    cells[row] = kNullCell;
    if (root_.lead->definitionLevel() < root_.presentLevel) {
      takeNull(root_);
    } else {
      payload_.clear();
      putPresent(root_);
      cells[row] = cellOf(batch.text.copyPadded(payload_.bytes()));
    }
    if (!problem_) [[likely]]
      continue;
    problem_->row = row;
    batch.problems.push_back(*std::exchange(problem_, std::nullopt));
  }
}

void ColumnReader::readFlat(std::size_t count, Cell* cells, CellBatch& batch) {
  if (flat_->read({.count = count, .cells = cells}, batch.text) != count) refuseShortColumn();
  if (shape_.isOptional && !flat_->values().hasMisfits()) return;
  for (std::size_t row = 0; row < count; ++row) {
    const bool isMisfit = LeafValues::isMisfit(cells[row]);
    if (!cells[row].isNull() || (shape_.isOptional && !isMisfit)) [[likely]]
      continue;
    batch.problems.push_back(isMisfit ? flat_->values().problemOf(cells[row])
                                      : CellBatch::Problem{.message = explainNull(shape_)});
    batch.problems.back().row = row;
  }
}

void ColumnReader::takeEntries(const Node& node) {
  for (std::size_t leaf = node.firstLeaf; leaf < node.leafEnd; ++leaf) cursors_[leaf]->advance();
}

void ColumnReader::takeNull(const Node& node) {
  takeEntries(node);
  if (!node.shape->isOptional && !problem_)
    problem_ = {.message = "in column `" + printable(shape_.name) + "`, " + explainNull(*node.shape)};
}

void ColumnReader::takeMisfit(const Cursor& cursor) {
  if (!LeafValues::isMisfit(cursor.cell())) refuseShortColumn();
  if (!problem_) problem_ = cursor.values().problemOf(cursor.cell());
}

[[gnu::always_inline]] inline void ColumnReader::put(const Node& node) {
  if (node.lead == nullptr) [[unlikely]] {
    payload_.putFlag(true);
    return;
  }
  Cursor& cursor = *node.lead;
  if (cursor.definitionLevel() < node.presentLevel) {
    takeNull(node);
    payload_.putFlag(true);
  } else if (node.shape->isNested()) {
    if (node.shape->isOptional) payload_.putFlag(false);
    putPresent(node);
  } else {
    if (cursor.cell().isNull()) [[unlikely]]
      takeMisfit(cursor);
    payload_.put(*node.shape, cursor.cell());
    cursor.advance();
  }
}

void ColumnReader::putPresent(const Node& node) {
  if (node.shape->kind >= Kind::Record) {
    for (const Node& part : node.parts) put(part);
    return;
  }
  const Cursor& lead = *node.lead;
  bool hasMore = lead.definitionLevel() > node.presentLevel;
  if (!hasMore) takeEntries(node);
  for (; hasMore; hasMore = lead.repetitionLevel() == node.repetitionLevel) {
    payload_.putFlag(true);
    for (const Node& part : node.parts) put(part);
  }
  payload_.putFlag(false);
}

}  // namespace millrace::rt::pq
