#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/abi/source.h"
#include "runtime/columns/buffer.h"
#include "runtime/columns/reading.h"

namespace millrace::rt {

/// A few rows as cells, as they are decoded: few enough to stay in the cache until generated code takes them.
class CellBatch {
 public:
  /// What is wrong with a row. With no message, its record is no row at all, such as a blank line.
  struct Problem {
    std::size_t row;
    std::string message;
    /// Set if the fault is the guess's.
    std::optional<Contradiction> contradiction;
    bool isMalformed = false;
    /// False if it leaves the rows after it in doubt.
    bool canBeSkipped = true;
  };

  void start(std::size_t slotCount);

  /// In rows.
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] std::size_t stride() const { return capacity_ + kStagger; }
  [[nodiscard]] Cell* column(std::size_t slot) const { return cells_.data() + (slot * stride()); }

  TextArena text;
  /// In any order. Of a row's, the first counts.
  std::vector<Problem> problems;

 private:
  /// Keeps the cells of a row from all falling into one set of the cache.
  static constexpr std::size_t kStagger = 4;

  Buffer<Cell> cells_;
  std::size_t capacity_ = 0;
};

/// A morsel of a file, whose records are decoded a batch at a time. It adds the columns that the path gives, and either
/// leaves bad rows out or ends before the first.
class CellMorsel : public Morsel {
 public:
  explicit CellMorsel(const Reading& reading) : reading_(reading), slotCount_(reading.slotCount()) {}

  const void* view() override;
  std::vector<BadRow> takeSkipped() override { return std::exchange(skipped_, {}); }
  const void* nextView() override;
  const void* viewAgain(const void* /*first*/) override { return view(); }
  [[nodiscard]] std::string describe(std::int64_t row) const override { return locate(row).place; }
  [[nodiscard]] BadRow locate(std::int64_t row) const override;

 protected:
  [[nodiscard]] const Reading& reading() const { return reading_; }
  void skip(BadRow row, std::string_view message);

 private:
  [[nodiscard]] virtual const FileRead& file() const = 0;
  [[nodiscard]] virtual std::size_t recordCount() const = 0;
  /// Fills a row for each of `count` records. `first` is 0, or follows on from the last call.
  virtual void decode(std::size_t first, std::size_t count, CellBatch& batch) = 0;
  [[nodiscard]] virtual BadRow locateRecord(std::size_t record) const = 0;

  void decodeNext();
  /// Gives the number of rows that are left.
  std::size_t settleProblems(std::size_t count);

  const Reading& reading_;
  std::size_t slotCount_;
  CellBatch batch_;
  FileView view_{};
  std::size_t first_ = 0;
  std::size_t end_ = 0;
  /// For each row of the view, its row in the batch as decoded. Empty if those are the same.
  std::vector<std::uint32_t> origins_;
  std::optional<CellBatch::Problem> fatal_;
  std::vector<BadRow> skipped_;
};

}  // namespace millrace::rt
