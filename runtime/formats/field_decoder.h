#pragma once

#include <optional>
#include <vector>

#include "runtime/columns/json_reader.h"
#include "runtime/formats/row_layout.h"

namespace millrace::rt {

/// Parses the fields of one delimited file into cells, where generated code cannot: it knows only the plain spellings
/// of values that are not nested, and cannot leave a row out. It serves one thread.
class FieldDecoder {
 public:
  /// The arguments must outlive it.
  FieldDecoder(const Reading& reading, const FileRead& file, const RowLayout& layout, TextArena& arena);

  [[nodiscard]] static bool isNeeded(const Reading& reading, const FileRead& file);

  void decode(const FieldsView& view, std::size_t first, std::size_t count, CellBatch& batch);

 private:
  struct Rows {
    const FieldsView& view;
    std::size_t first;
    std::size_t count;
    CellBatch& batch;
  };

  template <Shape::Kind kKind>
  void decodePlain(const Rows& rows, std::size_t column);
  void decodeAny(const Rows& rows, std::size_t column, std::size_t row);

  const RowLayout& layout_;
  Spellings spellings_;
  /// For each column, if it is nested.
  std::vector<std::optional<json::Reader>> readers_;
};

}  // namespace millrace::rt
