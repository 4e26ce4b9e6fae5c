#include "compiler/codegen/file_scan.h"

#include <algorithm>

#include "compiler/codegen/parse_field.h"
#include "compiler/codegen/scalar_text.h"
#include "compiler/codegen/tree_emitter.h"
#include "compiler/tree/shapes.h"
#include "runtime/abi/stage.h"
#include "runtime/values/look_ahead.h"

namespace millrace::codegen {

namespace {

/// Among the columns in use.
std::int64_t slotOf(const plan::Scan& scan, std::size_t column) {
  return std::count(scan.columns.begin(), scan.columns.begin() + static_cast<std::ptrdiff_t>(column), true);
}

/// A field that may not be valid, as the scout takes it: an empty text is no null to it, and a bad number is some
/// number.
llvm::Value* glanceAt(Builder& b, llvm::Value* text, Type type) {
  const Type present = types::present(type);
  llvm::Value* value = present->is(Kind::String) ? text : b.ir.CreateFreeze(b.contents(parseScalar(b, text, present)));
  return type == present ? value : b.wrap(value);
}

/// One loop serves both forms of view, so that the steps after it are compiled once.
class FileLoop {
 public:
  FileLoop(Builder& b, const plan::Scan& scan, llvm::Value* view)
      : b_(b),
        scan_(scan),
        row_(b, scan.table->row),
        view_(b.localCopy(view, sizeof(rt::FileView))),
        takesFields_(takesFields(scan)) {}

  void emit(const Scout& scout, llvm::Function* next) {
    for (std::size_t i = 0; i < scan_.columns.size(); ++i) {
      if (!scan_.columns[i]) row_.setZero(i);
    }
    b_.forRange(b_.integer(0), b_.call("rt_fields_rows", {view_}), [&](llvm::Value* index) {
      llvm::Value* ahead = b_.ir.CreateAdd(index, b_.integer(rt::LookAhead::kRowsAhead));
      scout.look(row_.type(), b_.ir.CreateICmpSLT(ahead, b_.call("rt_fields_rows", {view_})),
                 [&](std::size_t column) { return glance(ahead, column); });
      b_.call("rt_set_row", {b_.task, index});
      const std::vector<Owner> sifted = fill(index, true);
      b_.ifThen(
          scan_.sieve == nullptr ? b_.ir.getTrue() : emitBody(b_, *plan::blockOf(*scan_.sieve), {row_.address()}, {}),
          [&] {
            const std::vector<Owner> others = fill(index, false);
            b_.call(next, {row_.address()});
            releaseAll(b_, others);
          });
      releaseAll(b_, sifted);
    });
  }

 private:
  llvm::Value* glance(llvm::Value* index, std::size_t column) {
    const Type type = row_.type()->parts[column];
    if (type->isNested()) return b_.module.zero(type);
    const Values place{view_, index, b_.integer(slotOf(scan_, column))};
    const auto fromCell = [&] { return loadCell(b_, b_.call("rt_cell", place), type); };
    if (!takesFields_) return fromCell();
    return b_.choose(b_.call("rt_has_cells", {view_}), fromCell,
                     [&] { return glanceAt(b_, b_.call("rt_field", place), type); });
  }

  /// Sets the columns that the sieve needs, or the others, and gives those that are owned.
  std::vector<Owner> fill(llvm::Value* index, bool forSieve) {
    std::vector<std::pair<std::size_t, llvm::Value*>> slots;
    std::vector<Owner> owned;
    std::int64_t slot = 0;
    for (std::size_t i = 0; i < scan_.columns.size(); slot += scan_.columns[i++] ? 1 : 0) {
      if (!scan_.columns[i] || forSieve != (scan_.sieve != nullptr && scan_.sieveColumns[i])) continue;
      slots.emplace_back(i, b_.integer(slot));
      if (row_.type()->parts[i]->holdsContainer())
        owned.push_back({.address = row_.addressOf(i), .type = row_.type()->parts[i]});
    }
    const auto fromCells = [&] {
      for (const auto& [column, number] : slots) load(column, index, number);
    };
    const auto fromFields = [&] {
      for (const auto& [column, number] : slots) parse(column, index, number);
    };
    takesFields_ && !slots.empty() ? b_.ifElse(b_.call("rt_has_cells", {view_}), fromCells, fromFields) : fromCells();
    return owned;
  }

  void load(std::size_t column, llvm::Value* index, llvm::Value* slot) {
    row_.forColumn(column, "load_cell", {view_, index, slot}, [&](Builder& b, const Values& at) {
      b.store(at[0], loadCell(b, b.call("rt_cell", {at[1], at[2], at[3]}), row_.type()->parts[column]));
    });
  }

  void parse(std::size_t column, llvm::Value* index, llvm::Value* slot) {
    const Type type = row_.type()->parts[column];
    const bool isGuessed = std::get<plan::ReadFiles>(scan_.table->step).isGuessed;
    llvm::Value* shape = b_.module.string(rt::pack(types::shapeOf(type, row_.type()->names[column])));
    // In a narrow row, the test for an empty field serves the steps after it too.
    const auto parser = Row::isWide(row_.type()) ? parseFieldWithoutBranch : parseField;
    row_.forColumn(column, isGuessed ? "parse_guessed_field" : "parse_field", {view_, index, slot, shape},
                   [&](Builder& b, const Values& at) {
                     b.store(at[0], parser(b, b.call("rt_field", {at[1], at[2], at[3]}), type, at[4], isGuessed));
                   });
  }

  Builder& b_;
  const plan::Scan& scan_;
  Row row_;
  llvm::Value* view_;
  bool takesFields_;
};

}  // namespace

bool takesFields(const plan::Scan& scan) {
  for (std::size_t i = 0; i < scan.columns.size(); ++i) {
    if (scan.columns[i] && scan.table->row->parts[i]->isNested()) return false;
  }
  return std::get<plan::ReadFiles>(scan.table->step).takesFields;
}

void scanFiles(Builder& b, const plan::Scan& scan, llvm::Value* view, const Scout& scout, llvm::Function* next) {
  FileLoop(b, scan, view).emit(scout, next);
}

llvm::Function* defineMayMatch(ModuleBuilder& module, const plan::Scan& scan) {
  if (scan.mayMatch == nullptr) return nullptr;
  const plan::Columns& read = scan.boundColumns;
  const auto body = [&](Builder& b, const Values& given) {
    Values arguments;
    for (const std::int64_t end : {0, 1}) {
      const Row row(b, scan.table->row);
      for (std::size_t i = 0; i < read.size(); ++i) {
        if (!read[i]) continue;
        const Type type = row.type()->parts[i];
        // Where nothing is known, the cell is null whatever the column's type.
        llvm::Value* value = loadCell(b, b.call("rt_cell", {given[0], b.integer(end), b.integer(slotOf(scan, i))}),
                                      types::optional(type));
        row.set(i, type->is(Kind::Optional) ? value : b.contents(value));
      }
      arguments.push_back(row.address());
    }
    while (arguments.size() < scan.mayMatch->parameters.size())
      arguments.push_back(b.offset(given[1], (arguments.size() - 2) * sizeof(rt::Knowledge)));
    return b.ir.CreateZExt(emitBody(b, *scan.mayMatch, arguments, {}), module.word());
  };
  llvm::Function* test = module.define("may_match", module.word(), {module.pointer(), module.pointer()}, body);
  markRarelyRun(test);
  return test;
}

llvm::Function* defineGiveConditions(ModuleBuilder& module, const plan::Scan& scan) {
  if (scan.giveConditions == nullptr) return nullptr;
  llvm::Function* give = module.define("give_conditions", nullptr, {}, [&](Builder& b, const Values&) -> llvm::Value* {
    emitBody(b, *scan.giveConditions, {}, {});
    return nullptr;
  });
  markRarelyRun(give);
  return give;
}

}  // namespace millrace::codegen
