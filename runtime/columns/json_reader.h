#pragma once

#include <memory>
#include <optional>

#include "runtime/columns/cell_morsel.h"
#include "runtime/columns/json_keys.h"
#include "runtime/columns/payload.h"

namespace millrace::rt::json {

/// Reads JSON values of one shape into cells. A tree of these is made for the columns in use, and whatever else a
/// record holds is only checked to be JSON. It serves one thread.
class Reader {
 public:
  /// For a column. `shape`, `spellings` and `arena` must outlive it.
  Reader(const Shape& shape, const Spellings& spellings, TextArena& arena, bool isColumn = true);
  /// For whole records, whose fields are the stored columns of `file`.
  Reader(const FileRead& file, const Spellings& spellings, CellBatch& batch);

  /// These read a whole text, and otherwise say what is wrong with it, in a problem whose row is not set.
  [[nodiscard]] std::optional<CellBatch::Problem> readRecord(Str text, Cell* row);
  [[nodiscard]] std::optional<CellBatch::Problem> readField(Str text, Cell& cell);

 private:
  struct Misfit;
  struct Field {
    /// Null if it is only passed over.
    Reader* reader;
    /// From the first cell of its row.
    std::size_t offset;
  };

  /// These give the offset of the next token, and throw Malformed or Misfit.
  std::int64_t read(Str text, std::int64_t at, Cell& cell);
  std::int64_t readAny(Str text, std::int64_t at, Cell& cell);
  std::int64_t readNested(Str text, std::int64_t at, const Scalar& found);
  std::int64_t readList(Str text, std::int64_t at);
  std::int64_t readTuple(Str text, std::int64_t at);
  std::int64_t readDict(Str text, std::int64_t at);
  std::int64_t readMembers(Str text, std::int64_t at, Cell* cells);
  void settleMembers(Str text, std::int64_t start, Cell* cells);
  [[nodiscard]] bool convert(const Scalar& found, Cell& cell) const;
  [[nodiscard]] bool readKey(Str key, Cell& cell);
  [[nodiscard]] CellBatch::Problem explain(Str text, const Misfit* misfit) const;

  /// Null for whole records.
  const Shape* shape_;
  const Spellings& spellings_;
  TextArena& arena_;
  bool isColumn_;
  std::vector<Reader> parts_;
  PayloadWriter payload_;

  // For records.
  std::optional<KeyMatcher> keys_;
  std::vector<Field> fields_;
  /// Those that are read, and of them those that cannot be null.
  std::vector<Field> wanted_;
  std::vector<Field> required_;
  std::vector<Cell> cells_;
  /// The fields of this object whose keys were loose, and where their values are.
  std::vector<std::pair<std::uint32_t, std::int64_t>> loose_;
};

}  // namespace millrace::rt::json
