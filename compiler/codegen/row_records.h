#pragma once

#include <span>

#include "compiler/codegen/codec.h"
#include "compiler/codegen/references.h"
#include "compiler/codegen/row.h"
#include "compiler/plan/stages.h"

namespace millrace::codegen {

/// Writes a record to the task's output, whose key and payload together take at most `bound` bytes.
void writeRecord(Builder& b, llvm::Value* bound, llvm::function_ref<void(const Cursor&)> key,
                 llvm::function_ref<void(const Cursor&)> payload);

/// Rows as records: the group columns and then the sort columns are the key, and the payload has whichever columns in
/// use cannot be read back from that.
class RowRecords {
 public:
  explicit RowRecords(const plan::Shuffle& shuffle);
  explicit RowRecords(const plan::Kept& kept);

  void write(Builder& b, const Row& row) const;
  /// Fills `row`, and gives the fields of it that are owned. `key` is the group's, decoded from `groupKeySize` bytes.
  [[nodiscard]] std::vector<Owner> read(Builder& b, llvm::Value* record, llvm::Value* key, llvm::Value* groupKeySize,
                                        const Row& row) const;

 private:
  struct Placement {
    std::size_t column;
    Encoding encoding;
  };

  RowRecords(Type row, plan::Columns used, std::span<const std::size_t> group, std::span<const plan::SortColumn> sort);

  Type row_;
  plan::Columns used_;
  std::size_t groupCount_;
  std::vector<Placement> key_;
  /// How many of the key's columns can be reached: a descending one hides those after it.
  std::size_t readableCount_ = 0;
  std::vector<Placement> payload_;
};

}  // namespace millrace::codegen
