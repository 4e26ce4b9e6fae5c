#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace millrace::rt {

/// Lays out a table's first rows for a terminal. Each page of rows has headings of its own, so few are ever held.
class TablePrinter {
 public:
  static constexpr std::size_t kPageRows = 1000;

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
  /// The pages that rows have come after, each with a blank line.
  [[nodiscard]] std::string takeFullPages() { return std::exchange(fullPages_, {}); }
  /// The last page: names, types and rows, aligned, and then a line that says if there are more.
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
  std::int64_t rowCount_ = 0;
  std::string fullPages_;
  std::vector<Row> rows_;
  bool hasMore_ = false;
};

}  // namespace millrace::rt
