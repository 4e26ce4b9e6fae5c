#pragma once

#include <span>

#include "compiler/codegen/row_records.h"

namespace millrace::codegen {

/// Runs ahead of a loop over rows, and fetches the memory that their look-ups will need, as rt::LookAhead describes.
class Scout {
 public:
  explicit Scout(Builder& b) : b_(b) {}

  void addJoin(llvm::Value* table, std::span<const std::size_t> columns);
  /// The set or dict must stay in its place while the loop runs.
  void addContainer(llvm::Value* container, Type type, std::span<const std::size_t> columns);

  /// Looks at the row that is rt::LookAhead::kRowsAhead rows on, if `exists` and any table is large enough for that to
  /// pay. `column` gives a value of that row, of a type that `row` has.
  void look(Type row, llvm::Value* exists, llvm::function_ref<llvm::Value*(std::size_t)> column) const;
  /// Visits the records of an rt::RecordsView, looking ahead through them.
  void forEachRecord(llvm::Value* view, const RowRecords& records,
                     llvm::function_ref<void(llvm::Value* record)> visit) const;

 private:
  struct Target {
    llvm::Value* table;
    /// Null for a join.
    Type container;
    std::span<const std::size_t> columns;
    llvm::Value* isLarge;
    llvm::Value* state;
  };

  void add(Target target);
  void fetch(const Target& target, llvm::Value* hash) const;

  Builder& b_;
  std::vector<Target> targets_;
  llvm::Value* isWanted_ = b_.ir.getFalse();
};

}  // namespace millrace::codegen
