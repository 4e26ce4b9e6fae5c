#pragma once

// How a stage gets its input: in morsels, each of which generated code sees as one view.

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace millrace::rt {

/// Rows of text cut into fields, with quotes and line endings already gone.
/// For `i = row * stride + columns[c]`, the `c`th column in use is the bytes after `text[before[i]]` and before
/// `text[after[i]]`. An empty field was quoted if `text[after[i]]` is a quote.
struct FieldsView {
  const char* text;
  const std::uint32_t* before;
  const std::uint32_t* after;
  const std::uint32_t* columns;
  std::int64_t stride;
  std::int64_t rows;
};

/// A value of any type, or null. A bool, int, float, date or timestamp is `low`. A string or a decimal is both words.
/// For any other type, they are a string that holds the value as a record's payload would.
struct Cell {
  /// No string's size and no decimal's upper half.
  static constexpr std::int64_t kNull = std::numeric_limits<std::int64_t>::min();

  std::int64_t low;
  std::int64_t high;

  [[nodiscard]] bool isNull() const { return high == kNull; }
};

/// Rows of a file. Plain delimited text is left in `fields`, for generated code to parse. Anything else has been
/// decoded already: then `cells` is set, and of `fields` only `rows` is.
struct FileView {
  FieldsView fields;
  /// The `c`th column in use starts at `cells[c * cellStride]`.
  const Cell* cells;
  std::int64_t cellStride;
};

/// Records in the order of their keys, then of the input. It holds whole groups.
struct SortedView {
  const char* const* records;
  std::int64_t count;
  /// Set if it is known to be one group.
  std::int64_t isOneGroup;
};

/// Records that lie one after another.
struct RecordsView {
  const char* begin;
  const char* end;
  /// The number of the first in its table, and the partition of them all.
  std::int64_t firstRow;
  std::int64_t part;
};

/// Items `[begin, end)` of a list that generated code knows.
struct ItemsView {
  std::int64_t begin;
  std::int64_t end;
};

/// A row that is left out under `on_error="skip"`.
struct BadRow {
  /// Its file's number in the source, and a number that grows through that file.
  using Order = std::pair<std::size_t, std::int64_t>;

  Order order;
  /// The id of its `read`, once it has left the feed that scans that.
  std::optional<std::int64_t> read;
  /// Empty if it does not come straight from a file.
  std::string file;
  /// For a format without lines, the number of the record.
  std::int64_t line = 0;
  /// As Morsel::describe() gives it.
  std::string place;
  std::string text;
  std::string reason;
};

/// A piece of a stage's input with its buffers, reused from one piece to the next.
/// Its methods are called in the order given here. Any of them may throw JobError.
class Morsel {
 public:
  Morsel() = default;
  Morsel(const Morsel&) = delete;
  Morsel& operator=(const Morsel&) = delete;
  virtual ~Morsel() = default;

  /// One at a time, in input order: takes the source's next piece. False at the end.
  virtual bool claim() = 0;
  /// In parallel: reads and scans, guessing what depends on the morsel before.
  virtual void load() {}
  /// One at a time, in input order: checks those guesses.
  virtual void confirm() {}
  /// In parallel: the view. If a row is malformed, the view ends before it.
  virtual const void* view() = 0;
  /// In parallel, after the view's rows have run: gives the rows that were skipped for it.
  virtual std::vector<BadRow> takeSkipped() { return {}; }
  /// Then: throws if a malformed row follows the view's. Otherwise the next view, if the morsel is too large for one.
  virtual const void* nextView() { return nullptr; }
  /// Starts again, given what view() gave.
  virtual const void* viewAgain(const void* first) { return first; }
  /// Where a row of the view came from, for an error: "sales.csv, line 12".
  [[nodiscard]] virtual std::string describe(std::int64_t row) const = 0;
  /// The same with all that is known of the row, and no reason yet.
  [[nodiscard]] virtual BadRow locate(std::int64_t row) const { return {.place = describe(row)}; }
  /// Whether a row that has been through a shuffle still knows where it was before.
  [[nodiscard]] virtual bool remembersOrigin(std::int64_t /*row*/) const { return false; }
};

/// One pass over a stage's input.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// Called one at a time. The source outlives its morsels.
  virtual std::unique_ptr<Morsel> newMorsel() = 0;
};

}  // namespace millrace::rt
