#pragma once

#include <optional>

#include "runtime/columns/cell_morsel.h"
#include "runtime/formats/document_decoder.h"
#include "runtime/formats/field_decoder.h"
#include "runtime/formats/field_table.h"
#include "runtime/formats/first_values.h"
#include "runtime/formats/text_file.h"

namespace millrace::rt {

/// The later half of a morsel of text: from its indexed records to views.
class TextRows : public CellMorsel {
 public:
  using CellMorsel::CellMorsel;

  const void* view() final;
  const void* nextView() final;
  [[nodiscard]] BadRow locate(std::int64_t row) const final;

 protected:
  /// In confirm(), before the file's counts move past the morsel.
  void settle();

  std::shared_ptr<TextFile> open;
  InputWindow window;
  RecordIndex index;

 private:
  [[nodiscard]] const FileRead& file() const final { return open->read; }
  [[nodiscard]] std::size_t recordCount() const final;
  void decode(std::size_t first, std::size_t count, CellBatch& batch) final;
  [[nodiscard]] BadRow locateRecord(std::size_t record) const final;

  [[nodiscard]] bool hasFields() const { return !hasDocuments(file().format); }
  [[nodiscard]] BadRow locateAt(std::uint32_t start, std::uint32_t end) const;
  void buildTable();
  void noteTotals() const;
  void refuseReturnsAsLineEndings() const;

  std::int64_t firstLine_ = 0;
  std::int64_t firstRecord_ = 0;
  /// The last position whose line was asked for, since bad rows come in order.
  mutable std::pair<std::uint32_t, std::int64_t> counted_;
  FieldTable table_;
  bool isBuilt_ = false;
  /// The view ends before its row.
  std::optional<FirstValues::Surprise> surprise_;
  FileView fields_{};
  /// The file that the decoder is for. It keeps what it has learnt from one morsel to the next.
  std::shared_ptr<TextFile> decoded_;
  std::optional<FieldDecoder> fieldDecoder_;
  mutable std::optional<DocumentDecoder> documentDecoder_;
};

}  // namespace millrace::rt
