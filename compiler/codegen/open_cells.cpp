#include "compiler/codegen/open_cells.h"

#include "compiler/codegen/containers.h"

namespace millrace::codegen {

llvm::Value* OpenCells::count() const { return sizeOf(b_, global(*columns_.names), columns_.names->type); }

llvm::Value* OpenCells::nameOf(llvm::Value* number) const {
  return b_.load(types::string(), entryAt(b_, global(*columns_.names), columns_.names->type, number));
}

llvm::Value* OpenCells::fill() const { return fillsWithNull() ? b_.module.zero(columnType()) : global(*columns_.fill); }

void OpenCells::forEachCell(Visit visit) const {
  forEachEntry(b_, cells_, cellsType_, [&](llvm::Value* cell) {
    visit(b_.field(cell, 0), columnType() == columns_.type ? b_.field(cell, 1) : b_.wrap(b_.field(cell, 1)));
  });
}

void OpenCells::forEachColumn(Visit visit, llvm::function_ref<void(llvm::Value*)> skip) const {
  llvm::Value* next = b_.slotWith(b_.integer(0));
  const auto fillUpTo = [&](llvm::Value* end) {
    if (skip) {
      skip(b_.ir.CreateSub(end, b_.loadWord(next)));
    } else {
      b_.forRange(b_.loadWord(next), end, [&](llvm::Value* number) { visit(number, fill()); });
    }
  };
  forEachCell([&](llvm::Value* number, llvm::Value* value) {
    fillUpTo(number);
    visit(number, value);
    b_.store(next, b_.ir.CreateAdd(number, b_.integer(1)));
  });
  fillUpTo(count());
}

}  // namespace millrace::codegen
