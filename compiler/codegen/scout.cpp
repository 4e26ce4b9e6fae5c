#include "compiler/codegen/scout.h"

#include "compiler/codegen/comparisons.h"
#include "runtime/abi/source.h"
#include "runtime/values/look_ahead.h"

namespace millrace::codegen {

void Scout::addJoin(llvm::Value* table, std::span<const std::size_t> columns) {
  add({.table = table, .columns = columns, .isLarge = b_.call("rt_join_is_large", {table})});
}

void Scout::addContainer(llvm::Value* container, Type type, std::span<const std::size_t> columns) {
  add({.table = container, .container = type, .columns = columns, .isLarge = b_.call("rt_dict_is_large", {container})});
}

void Scout::add(Target target) {
  target.state = b_.slotOfBytes(sizeof(rt::LookAhead));
  b_.ir.CreateMemSet(target.state, b_.ir.getInt8(0), sizeof(rt::LookAhead), llvm::Align(alignof(rt::LookAhead)));
  isWanted_ = b_.ir.CreateOr(isWanted_, target.isLarge);
  targets_.push_back(target);
}

void Scout::look(Type row, llvm::Value* exists, llvm::function_ref<llvm::Value*(std::size_t)> column) const {
  for (const Target& target : targets_) {
    b_.ifThen(b_.ir.CreateAnd(target.isLarge, exists), [&] {
      Values fields;
      std::vector<Type> parts;
      for (const std::size_t each : target.columns) {
        fields.push_back(column(each));
        parts.push_back(row->parts[each]);
      }
      fetch(target, parts.size() == 1 ? hash(b_, fields.front(), parts.front())
                                      : hash(b_, b_.record(fields), types::tuple(parts)));
    });
  }
}

void Scout::fetch(const Target& target, llvm::Value* hash) const {
  if (target.container == nullptr) {
    b_.call("rt_join_look_ahead", {target.table, target.state, hash});
    return;
  }
  const Type key = target.container->item();
  // In an optional, the text comes after a word for the flag.
  const std::int64_t textOffset = key->is(Kind::Optional) ? sizeof(std::int64_t) : 0;
  b_.call("rt_dict_look_ahead",
          {target.table, entryType(b_.module, target.container),
           b_.integer(types::present(key)->is(Kind::String) ? textOffset : -1), target.state, hash});
}

void Scout::forEachRecord(llvm::Value* view, const RowRecords& records,
                          llvm::function_ref<void(llvm::Value*)> visit) const {
  const Cursor cursor(b_, b_.loadPointer(b_.offset(view, offsetof(rt::RecordsView, begin))));
  llvm::Value* end = b_.loadPointer(b_.offset(view, offsetof(rt::RecordsView, end)));
  // Only for plain, narrow rows is it cheap to read each one twice.
  const bool looks = !targets_.empty() && !records.row()->holdsContainer() && !Row::isWide(records.row());
  const Cursor ahead(b_, b_.ir.CreateSelect(isWanted_, cursor.position(), end));
  const auto hasAhead = [&] { return b_.ir.CreateICmpNE(ahead.position(), end); };
  if (looks) {
    b_.forRange(b_.integer(0), b_.integer(rt::LookAhead::kRowsAhead),
                [&](llvm::Value*) { b_.ifThen(hasAhead(), [&] { ahead.put("rt_record_next", {}); }); });
  }
  b_.loopWhile([&] { return b_.ir.CreateICmpNE(cursor.position(), end); },
               [&] {
                 if (looks) {
                   b_.ifThen(hasAhead(), [&] {
                     const Row row(b_, records.row());
                     static_cast<void>(records.read(b_, ahead.position(), row));
                     look(row.type(), b_.ir.getTrue(), [&](std::size_t column) { return row.get(column); });
                     ahead.put("rt_record_next", {});
                   });
                 }
                 visit(cursor.position());
                 cursor.put("rt_record_next", {});
               });
}

}  // namespace millrace::codegen
