#include "compiler/codegen/sources.h"

#include "compiler/codegen/comparisons.h"
#include "compiler/codegen/containers.h"
#include "compiler/codegen/file_scan.h"
#include "compiler/codegen/fold_emitter.h"
#include "compiler/codegen/references.h"
#include "compiler/codegen/row_records.h"
#include "runtime/abi/source.h"

namespace millrace::codegen {
namespace {

void passOn(Builder& b, const RowRecords& records, llvm::Value* record, llvm::Function* next) {
  const Row row(b, records.row());
  const std::vector<Owner> owned = records.read(b, record, row);
  b.call(next, {row.address()});
  releaseAll(b, owned);
}

void scanList(Builder& b, const tree::Variable& list, llvm::Value* view, llvm::Function* next) {
  llvm::Value* items = b.loadPointer(b.module.global(list));
  b.forRange(b.loadWord(b.offset(view, offsetof(rt::ItemsView, begin))),
             b.loadWord(b.offset(view, offsetof(rt::ItemsView, end))), [&](llvm::Value* index) {
               b.call("rt_set_row", {b.task, index});
               b.call(next, {entryAt(b, items, list.type, index)});
             });
}

struct Group {
  llvm::Value* key;
  llvm::Value* keySize;
  llvm::Value* begin;
  llvm::Value* end;
};

void reduceRows(Builder& b, const plan::Shuffle& shuffle, llvm::Value* view, const Group& group, llvm::Function* next) {
  const RowRecords records(shuffle);
  const Surroundings rows{.next = next,
                          .rowCount = b.ir.CreateSub(group.end, group.begin),
                          .readRow = [&](llvm::Value* index, const Row& row) {
                            llvm::Value* record =
                                b.call("rt_sorted_record", {view, b.ir.CreateAdd(group.begin, index)});
                            return records.read(b, record, row, {.groupKey = group.key, .groupKeySize = group.keySize});
                          }};
  llvm::Value* key = b.slotWith(group.key);
  if (shuffle.trial != nullptr) {
    b.ifThen(b.call("rt_is_trial_group", {b.task, hash(b, group.key, shuffle.keyType())}),
             [&] { emitBody(b, *shuffle.trial, {key}, rows); });
  }
  emitBody(b, *shuffle.step().reducer, {key}, rows);
}

}  // namespace

void emitSource(Builder& b, const plan::Scan& scan, llvm::Value* view, const Scout& scout, llvm::Function* next) {
  if (const auto* rows = std::get_if<plan::ListRows>(&scan.table->step)) {
    scanList(b, *rows->list, view, next);
  } else {
    scanFiles(b, scan, view, scout, next);
  }
}

void emitSource(Builder& b, const plan::Shuffle* shuffle, llvm::Value* view, const Scout& /*scout*/,
                llvm::Function* next) {
  const Type keyType = shuffle->keyType();
  view = b.localCopy(view, sizeof(rt::SortedView));
  const auto reduce = [&](const Group& group) {
    if (const std::optional<plan::Fold>& fold = shuffle->fold) {
      FoldEmitter(b.module, *shuffle, *fold).finish(b, group.key, view, group.begin, group.end, next);
    } else {
      reduceRows(b, *shuffle, view, group, next);
    }
  };
  if (shuffle->step().isTotal) {
    reduce({.key = b.record({}),
            .keySize = b.integer(0),
            .begin = b.integer(0),
            .end = b.call("rt_sorted_count", {view})});
    return;
  }
  llvm::Value* first = b.slotWith(b.integer(0));
  b.loopWhile([&] { return b.ir.CreateICmpSLT(b.loadWord(first), b.call("rt_sorted_count", {view})); },
              [&] {
                Group group{.begin = b.loadWord(first)};
                b.call("rt_set_row", {b.task, group.begin});
                llvm::Value* bytes = b.call("rt_record_key", {b.call("rt_sorted_record", {view, group.begin})});
                const Cursor cursor(b, bytes);
                group.key = cursor.decode(keyType, Encoding::AscendingKey);
                group.keySize = b.field(b.textBetween(bytes, cursor.position()), 1);
                group.end = b.call("rt_group_end", {view, group.begin, group.keySize});
                reduce(group);
                release(b, group.key, keyType);
                b.store(first, group.end);
              });
}

void emitSource(Builder& b, const plan::Sorting* sorting, llvm::Value* view, const Scout& /*scout*/,
                llvm::Function* next) {
  view = b.localCopy(view, sizeof(rt::SortedView));
  b.forRange(b.integer(0), b.call("rt_sorted_count", {view}), [&](llvm::Value* index) {
    b.call("rt_set_row", {b.task, index});
    passOn(b, RowRecords(*sorting), b.call("rt_sorted_next", {view, index}), next);
  });
}

void emitSource(Builder& b, const plan::Kept* kept, llvm::Value* view, const Scout& scout, llvm::Function* next) {
  llvm::Value* number = b.slotWith(b.loadWord(b.offset(view, offsetof(rt::RecordsView, firstRow))));
  b.call("rt_enter_part", {b.task, b.loadWord(b.offset(view, offsetof(rt::RecordsView, part)))});
  const RowRecords records(*kept);
  scout.forEachRecord(view, records, [&](llvm::Value* record) {
    b.call("rt_set_row", {b.task, b.loadWord(number)});
    b.call("rt_set_kept_record", {b.task, record});
    b.addTo(number, b.integer(1));
    passOn(b, records, record, next);
  });
}

}  // namespace millrace::codegen
