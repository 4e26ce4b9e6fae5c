#pragma once

#include <cstdint>
#include <optional>

#include "runtime/abi/source.h"
#include "runtime/columns/buffer.h"
#include "runtime/formats/input_window.h"
#include "runtime/formats/record_index.h"
#include "runtime/formats/row_errors.h"
#include "runtime/formats/row_layout.h"

namespace millrace::rt {

/// The rows of indexed records, up to the first that is malformed, or without those if the dialect skips them.
///
/// For clean text the view is the index itself. Quotes, carriage returns, blank rows and null spellings take a second
/// pass, over the columns in use. The window's own bytes are never changed.
class FieldTable {
 public:
  /// The arguments must stay as they are while the table is in use.
  void build(InputWindow& window, const RecordIndex& index, const RowLayout& layout);

  [[nodiscard]] const FieldsView& view() const { return view_; }
  /// What is wrong with the row after the view's last.
  [[nodiscard]] const std::optional<RowProblem>& problem() const { return problem_; }
  [[nodiscard]] const std::vector<RowProblem>& skipped() const { return skipped_; }
  /// Where a row starts in the window, and where its newline is.
  [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> extentOf(std::uint32_t row) const;

 private:
  [[nodiscard]] std::uint32_t bound(std::size_t field) const { return positionOf(index_->bounds()[field]); }
  [[nodiscard]] bool recordsAreRows() const;
  [[nodiscard]] std::uint32_t findInvalidUtf8(std::uint32_t from) const;
  [[nodiscard]] RowProblem encodingProblemAt(std::uint32_t firstField, std::uint32_t position) const;
  std::uint32_t listRows(std::uint32_t invalidPosition);
  void cutColumns(std::uint32_t rows);
  void cutColumn(std::uint32_t field, std::uint32_t* before, std::uint32_t* after);

  InputWindow* window_ = nullptr;
  const RecordIndex* index_ = nullptr;
  const RowLayout* layout_ = nullptr;
  FieldsView view_{};
  std::optional<RowProblem> problem_;
  std::vector<RowProblem> skipped_;

  /// Whether the records had to be gone through one by one. If not, each is a row.
  bool rowsAreListed_ = false;
  /// Where each row starts in the index, if there is a second pass.
  Buffer<std::uint32_t> firstFields_;
  /// The second pass's results, one column after another.
  Buffer<std::uint32_t> before_;
  Buffer<std::uint32_t> after_;
  Buffer<std::uint32_t> columnStarts_;
  /// Where the next unescaped field goes, past the window's end.
  std::size_t spare_ = 0;
};

}  // namespace millrace::rt
