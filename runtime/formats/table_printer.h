#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::rt {

/// Lays out a table's first rows for a terminal.
class TablePrinter {
 public:
  struct Column {
    std::string name;
    std::string type;
    bool alignRight = false;
  };

  TablePrinter(std::vector<Column> columns, std::int64_t maxRows);

  /// Takes whole comma-separated rows, as csv_writer.h makes them. An unquoted empty field is null if its column's
  /// type ends in `?`. Blank rows count, so a row of nulls needs no `""`. Returns false once it has seen more than
  /// `maxRows`.
  bool add(std::string_view csvRows);
  /// Names, types and rows, aligned, and then a line that says if there are more.
  [[nodiscard]] std::string render() const;

 private:
  struct Cell {
    /// Printable, and cut to fit.
    std::string text;
    std::size_t width;
  };
  using Row = std::vector<Cell>;

  static Cell makeCell(std::string_view value);
  [[nodiscard]] std::string renderRow(const Row& row, const std::vector<std::size_t>& widths) const;

  std::vector<Column> columns_;
  std::int64_t maxRows_;
  std::vector<Row> rows_;
  bool hasMore_ = false;
};

}  // namespace millrace::rt
