#pragma once

#include <parquet/schema.h>
#include <parquet/types.h>

#include <span>

#include "runtime/columns/cell_morsel.h"

namespace millrace::rt::pq {

/// What a column chunk's values are read as, unless the script or some value says otherwise.
[[nodiscard]] Shape naturalShape(const parquet::ColumnDescriptor& column);
/// Whether some value may not fit that.
[[nodiscard]] bool mayMisfit(const parquet::ColumnDescriptor& column);

/// Whether it is bytes that nothing declares to be text.
[[nodiscard]] bool isBinary(const parquet::ColumnDescriptor& column);

/// Turns a column chunk's physical values into cells of the shape that is wanted. What is not of its natural shape goes
/// by way of its text, so that the same rules hold as for any other file.
class LeafValues {
 public:
  /// The arguments must outlive it.
  LeafValues(const parquet::ColumnDescriptor& column, const Shape& wanted, const Spellings& spellings,
             bool isBase64 = false);

  [[nodiscard]] const parquet::ColumnDescriptor& column() const { return column_; }

  /// A value that does not fit gives a null that problemOf() knows.
  template <typename Physical>
  void convert(std::span<const Physical> values, Cell* cells, TextArena& arena);

  [[nodiscard]] bool hasMisfits() const { return hasMisfits_; }
  [[nodiscard]] static bool isMisfit(Cell cell) { return cell.isNull() && cell.low != 0; }
  [[nodiscard]] CellBatch::Problem problemOf(Cell misfit) const;
  /// Whether cells are in the order that the column's statistics use.
  [[nodiscard]] bool keepsOrder() const;

  enum class Meaning : std::uint8_t {
    Plain,
    Unsigned,
    Decimal,
    Date,
    Timestamp,
    Time,
    Text,
    Binary,
    Base64,
    Uuid,
    Half,
    Interval
  };

 private:
  /// A point in time, of any range.
  struct Instant {
    std::int64_t days;
    std::int64_t nanos;
  };

  Cell fromInteger(__int128_t value, TextArena& arena);
  Cell fromDecimal(__int128_t units, TextArena& arena);
  Cell fromFloat(double value, TextArena& arena);
  Cell fromInstant(Instant instant, TextArena& arena);
  Cell fromBytes(std::string_view bytes, TextArena& arena);
  Cell fromText(std::string_view text, TextArena& arena);
  Cell misfit(std::string_view text, TextArena& arena);
  template <typename Integer>
  void convertIntegers(std::span<const Integer> values, Cell* cells, TextArena& arena);
  bool copyIfValid(std::span<const parquet::ByteArray> values, Cell* cells, TextArena& arena) const;

  const parquet::ColumnDescriptor& column_;
  const Shape& wanted_;
  const Spellings& spellings_;
  Meaning meaning_;
  /// Of a time's unit.
  std::int64_t unitNanos_ = 1;
  bool isNatural_;
  bool hasMisfits_ = false;
};

}  // namespace millrace::rt::pq
