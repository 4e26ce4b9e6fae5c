#pragma once

#include "compiler/codegen/builder.h"
#include "compiler/plan/plan.h"

namespace millrace::codegen {

/// A row's run of columns that were found in the data.
class OpenCells {
 public:
  /// Takes a column's number, and its value, borrowed and of the columnType().
  using Visit = llvm::function_ref<void(llvm::Value* number, llvm::Value* value)>;

  OpenCells(Builder& b, const plan::OpenColumns& columns, llvm::Value* cells, Type cellsType)
      : b_(b), columns_(columns), cells_(cells), cellsType_(cellsType) {}

  [[nodiscard]] Type columnType() const { return columns_.columnType(); }
  [[nodiscard]] llvm::Value* count() const;
  [[nodiscard]] llvm::Value* nameOf(llvm::Value* number) const;
  /// What a column without a cell holds.
  [[nodiscard]] llvm::Value* fill() const;
  [[nodiscard]] bool fillsWithNull() const { return columns_.fill == nullptr; }

  void forEachCell(Visit visit) const;
  /// Visits every column in order. If there is `skip`, that takes the length of each run without cells instead.
  void forEachColumn(Visit visit, llvm::function_ref<void(llvm::Value* count)> skip = nullptr) const;

 private:
  [[nodiscard]] llvm::Value* global(const tree::Variable& variable) const {
    return b_.load(variable.type, b_.module.global(variable));
  }

  Builder& b_;
  const plan::OpenColumns& columns_;
  llvm::Value* cells_;
  Type cellsType_;
};

}  // namespace millrace::codegen
