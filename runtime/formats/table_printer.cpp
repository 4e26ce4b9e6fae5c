#include "runtime/formats/table_printer.h"

#include <utf8proc.h>

#include <algorithm>
#include <cassert>

#include "runtime/columns/fields.h"
#include "runtime/formats/record_reader.h"

namespace millrace::rt {
namespace {

constexpr std::size_t kMaxCellWidth = 60;
/// Far more than a cell can show, unless its characters have no width.
constexpr std::size_t kMaxCellBytes = 16 * kMaxCellWidth;
constexpr Dialect kDialect = {.separator = ',', .quote = '"', .keepsBlankRows = true};
constexpr std::string_view kGap = "  ";

class MemoryInput final : public Input {
 public:
  explicit MemoryInput(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return bytes_.size(); }
  std::size_t read(std::uint64_t offset, std::span<char> into) override {
    return bytes_.copy(into.data(), into.size(), offset);
  }

 private:
  std::string_view bytes_;
};

}  // namespace

TablePrinter::TablePrinter(std::vector<Column> columns, std::int64_t maxRows)
    : columns_(std::move(columns)), maxRows_(maxRows) {}

bool TablePrinter::add(std::string_view csvRows) {
  MemoryInput input(csvRows);
  RecordReader reader(input, "the table to show");
  while (const FieldsView* fields = hasMore_ ? nullptr : reader.nextRow(kDialect)) {
    hasMore_ = rowCount_ >= maxRows_;
    if (hasMore_) break;
    ++rowCount_;
    if (rows_.size() == kPageRows) {
      fullPages_ += render() + "\n";
      rows_.clear();
    }
    assert(reader.width() == columns_.size());
    Row& row = rows_.emplace_back();
    // The `""` that keeps a row from being blank is an empty string only where the column can hold one.
    for (const Column& column : columns_) {
      const Str field = rt_field(*fields, 0, std::ssize(row));
      const bool isText = column.type == "string?" && field.size == 0 && rt_field_is_quoted(field);
      row.push_back(makeCell(field.size == 0 && column.type.ends_with('?') && !isText ? "null" : field.view()));
    }
  }
  return !hasMore_;
}

TablePrinter::Cell TablePrinter::makeCell(std::string_view value) {
  const std::string text = printable(value.substr(0, kMaxCellBytes));
  std::size_t width = 0;
  // The longest start that leaves room for an ellipsis.
  std::size_t cutBytes = 0;
  std::size_t cutWidth = 0;
  for (std::size_t at = 0; at < text.size() && width <= kMaxCellWidth;) {
    utf8proc_int32_t character = 0;
    at += static_cast<std::size_t>(utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(&text[at]),
                                                    static_cast<utf8proc_ssize_t>(text.size() - at), &character));
    width += static_cast<std::size_t>(utf8proc_charwidth(character));
    if (width < kMaxCellWidth) {
      cutBytes = at;
      cutWidth = width;
    }
  }
  if (width <= kMaxCellWidth && value.size() <= kMaxCellBytes) return {.text = text, .width = width};
  return {.text = text.substr(0, cutBytes) + "…", .width = cutWidth + 1};
}

std::string TablePrinter::renderRow(const Row& row, const std::vector<std::size_t>& widths) const {
  std::string line;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const std::string padding(widths[i] - row[i].width, ' ');
    if (i != 0) line += kGap;
    line += columns_[i].alignRight ? padding + row[i].text : row[i].text + padding;
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line + '\n';
}

std::string TablePrinter::render() const {
  Row names;
  Row types;
  Row rules;
  std::vector<std::size_t> widths;
  for (const Column& column : columns_) {
    names.push_back(makeCell(column.name));
    types.push_back(makeCell(column.type));
    std::size_t width = std::max(names.back().width, types.back().width);
    for (const Row& row : rows_) width = std::max(width, row[widths.size()].width);
    widths.push_back(width);
    rules.push_back({.text = std::string(width, '-'), .width = width});
  }

  std::string out = renderRow(names, widths) + renderRow(types, widths) + renderRow(rules, widths);
  for (const Row& row : rows_) out += renderRow(row, widths);
  if (hasMore_) return out + "… more rows follow the first " + std::to_string(rowCount_) + "\n";
  return rows_.empty() ? out + "(no rows)\n" : out;
}

}  // namespace millrace::rt
