#pragma once

#include <optional>

#include "runtime/columns/json_reader.h"
#include "runtime/formats/record_index.h"
#include "runtime/formats/row_layout.h"

namespace millrace::rt {

/// Decodes the records of one JSON or BSON file into cells. It serves one thread.
class DocumentDecoder {
 public:
  /// The arguments must outlive it.
  DocumentDecoder(const Reading& reading, const FileRead& file, const RowLayout& layout, CellBatch& batch);

  /// For each morsel. The arguments must stay as they are while it is decoded.
  void start(const InputWindow& window, const RecordIndex& index);
  void decode(std::size_t first, std::size_t count, CellBatch& batch);
  /// As JSON, or empty if it is damaged BSON.
  [[nodiscard]] std::string textOf(std::size_t record);

 private:
  using Problem = CellBatch::Problem;

  /// The record's own JSON, without what follows it.
  std::expected<std::string_view, Problem> documentAt(std::size_t record, TextArena& arena);
  std::expected<std::string_view, Problem> withoutGap(std::string_view record, bool isLast) const;
  std::optional<Problem> decodeOne(std::string_view document, Cell* row);

  const Reading& reading_;
  const RowLayout& layout_;
  const InputWindow* window_ = nullptr;
  const RecordIndex* index_ = nullptr;
  bool isAllValidUtf8_ = false;
  json::Reader reader_;
  /// For BSON.
  std::unique_ptr<Task> task_;
  Str json_{};
};

}  // namespace millrace::rt
