#pragma once

#include <span>

#include "compiler/codegen/codec.h"
#include "compiler/codegen/references.h"
#include "compiler/codegen/row.h"
#include "compiler/plan/stages.h"

namespace millrace::codegen {

/// Writes a record to the task's output, whose key and payload together take at most `bound` bytes.
/// With `admits`, only if that is true of where the key begins and ends.
void writeRecord(Builder& b, llvm::Value* bound, llvm::function_ref<void(const Cursor&)> key,
                 llvm::function_ref<void(const Cursor&)> payload,
                 llvm::function_ref<llvm::Value*(llvm::Value*, llvm::Value*)> admits = nullptr);

void encodeColumn(const Cursor& cursor, const Row& row, std::size_t column, Encoding encoding);

/// Rows as records: the group columns and then the sort columns are the key, and the payload has whichever columns in
/// use cannot be read back from that.
class RowRecords {
 public:
  RowRecords(Type row, plan::Columns used, std::span<const std::size_t> group = {},
             std::span<const plan::SortColumn> sort = {});
  explicit RowRecords(const plan::Shuffle& shuffle);
  explicit RowRecords(const plan::Sorting& sorting);
  explicit RowRecords(const plan::Kept& kept);

  [[nodiscard]] Type row() const { return row_; }

  void write(Builder& b, const Row& row) const;
  // The parts of that, for records that hold more.
  [[nodiscard]] llvm::Value* bound(Builder& b, const Row& row) const;
  void putKey(const Cursor& cursor, const Row& row) const { put(key_, cursor, row); }
  void putPayload(const Cursor& cursor, const Row& row) const { put(payload_, cursor, row); }

  /// What a record holds besides the row.
  struct Extras {
    /// The group's key, decoded from so many bytes.
    llvm::Value* groupKey;
    llvm::Value* groupKeySize;
    /// Bytes at the start of the payload.
    std::size_t payloadOffset;
  };
  /// Fills `row`, and gives the fields of it that are owned.
  [[nodiscard]] std::vector<Owner> read(Builder& b, llvm::Value* record, const Row& row,
                                        const Extras& extras = {}) const;
  /// Those of them that come from the payload.
  [[nodiscard]] std::vector<Owner> ownedFromPayload(const Row& row) const;
  /// Some of a record's columns as owned text, for an error.
  [[nodiscard]] llvm::Value* describe(Builder& b, llvm::Value* record, const Extras& extras = {}) const;

 private:
  struct Placement {
    std::size_t column;
    Encoding encoding;
  };

  void put(const std::vector<Placement>& placements, const Cursor& cursor, const Row& row) const;

  Type row_;
  plan::Columns used_;
  std::size_t groupCount_;
  std::vector<Placement> key_;
  /// How many of the key's columns can be reached: a descending one hides those after it.
  std::size_t readableCount_ = 0;
  std::vector<Placement> payload_;
};

}  // namespace millrace::codegen
