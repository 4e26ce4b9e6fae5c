#pragma once

#include <cstdint>
#include <string>

#include "runtime/formats/field_table.h"
#include "runtime/formats/input_window.h"
#include "runtime/formats/record_index.h"
#include "runtime/storage/input.h"

namespace millrace::rt {

/// Reads an input's first few records one by one, of any width. Its methods throw JobError.
class RecordReader {
 public:
  /// `name` is for messages.
  RecordReader(Input& input, std::string name);

  /// Passes over a UTF-8 byte order mark, and refuses what is plainly not such text. Only before anything else is read.
  void startText();
  /// What comes next, up to a newline or the end. It may be cut short past `mostBytes`.
  [[nodiscard]] std::string_view peekLine(std::size_t mostBytes);
  /// Passes some of what peekLine() gave, or all of it and its newline.
  void skipBytes(std::size_t count);
  void skipLines(std::int64_t count);
  /// The next row, as a view of all its fields that is good until the next call. Null at the end.
  const FieldsView* nextRow(const Dialect& dialect);

  /// The number of fields in the row last given.
  [[nodiscard]] std::uint32_t width() const { return layout_.width; }
  [[nodiscard]] std::int64_t rowLine() const { return rowLine_; }
  /// Where the row last given starts, for a message.
  [[nodiscard]] std::string describeRow() const { return describeLine(name_, rowLine_); }

  /// The unread input starts at position() in window(), on line nextLine().
  [[nodiscard]] const InputWindow& window() const { return window_; }
  [[nodiscard]] std::uint32_t position() const { return index_.end(); }
  [[nodiscard]] std::int64_t nextLine() const { return rowLine_ + index_.lines(); }

 private:
  void dropBefore(std::uint32_t start);
  bool nextRecord(const Dialect& dialect);

  std::string name_;
  InputWindow window_;
  RecordIndex index_;
  RowLayout layout_;
  FieldTable table_;
  std::int64_t rowLine_ = 1;
};

}  // namespace millrace::rt
