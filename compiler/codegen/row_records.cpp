#include "compiler/codegen/row_records.h"

#include <utility>

#include "compiler/codegen/formatting.h"

namespace millrace::codegen {

void writeRecord(Builder& b, llvm::Value* bound, llvm::function_ref<void(const Cursor&)> key,
                 llvm::function_ref<void(const Cursor&)> payload,
                 llvm::function_ref<llvm::Value*(llvm::Value*, llvm::Value*)> admits) {
  llvm::Value* keyBegin = b.call("rt_record_begin", {b.task, bound});
  const Cursor cursor(b, keyBegin);
  key(cursor);
  llvm::Value* keyEnd = cursor.position();
  b.ifThen(admits ? admits(keyBegin, keyEnd) : b.ir.getTrue(), [&] {
    payload(cursor);
    b.call("rt_record_end", {b.task, bound, keyEnd, cursor.position()});
  });
}

void encodeColumn(const Cursor& cursor, const Row& row, std::size_t column, Encoding encoding) {
  const Type type = row.type()->parts[column];
  row.forColumn(column, "encode" + std::to_string(std::to_underlying(encoding)), {cursor.address()},
                [&](Builder& inner, const Values& at) {
                  Cursor::at(inner, at[1]).encode(inner.load(type, at[0]), type, encoding);
                });
}

RowRecords::RowRecords(const plan::Sorting& sorting)
    : RowRecords(sorting.table->row, sorting.columns, {}, sorting.step().by) {}

RowRecords::RowRecords(const plan::Shuffle& shuffle)
    : RowRecords(shuffle.table->input->row, shuffle.rowColumns, shuffle.step().group, shuffle.step().sort) {}

RowRecords::RowRecords(const plan::Kept& kept) : RowRecords(kept.table->row, kept.columns) {}

RowRecords::RowRecords(Type row, plan::Columns used, std::span<const std::size_t> group,
                       std::span<const plan::SortColumn> sort)
    : row_(row), used_(std::move(used)), groupCount_(group.size()) {
  for (const std::size_t column : group) key_.push_back({column, Encoding::AscendingKey});
  for (const auto [column, descending] : sort) {
    key_.push_back({column, descending ? Encoding::DescendingKey : Encoding::AscendingKey});
  }
  plan::Columns missing = used_;
  for (; readableCount_ < key_.size() && key_[readableCount_].encoding == Encoding::AscendingKey; ++readableCount_) {
    const std::size_t column = key_[readableCount_].column;
    if (survivesAsKey(row->parts[column])) missing[column] = false;
  }
  for (std::size_t column = 0; column < missing.size(); ++column) {
    if (missing[column]) payload_.push_back({column, Encoding::Payload});
  }
}

llvm::Value* RowRecords::bound(Builder& b, const Row& row) const {
  llvm::Value* total = b.integer(0);
  for (const auto* placements : {&key_, &payload_}) {
    for (const auto [column, encoding] : *placements) {
      total = b.ir.CreateAdd(total, encodedBound(b, row.get(column), row_->parts[column], encoding));
    }
  }
  return total;
}

void RowRecords::put(const std::vector<Placement>& placements, const Cursor& cursor, const Row& row) const {
  for (const auto [column, encoding] : placements) encodeColumn(cursor, row, column, encoding);
}

void RowRecords::write(Builder& b, const Row& row) const {
  writeRecord(
      b, bound(b, row), [&](const Cursor& cursor) { putKey(cursor, row); },
      [&](const Cursor& cursor) { putPayload(cursor, row); });
}

llvm::Value* RowRecords::describe(Builder& b, llvm::Value* record, const Extras& extras) const {
  constexpr std::size_t kMostShown = 8;
  const Row row(b, row_);
  const std::vector<Owner> owned = read(b, record, row, extras);
  std::vector<std::size_t> shown;
  Values fields;
  for (std::size_t i = 0; i < used_.size() && shown.size() < kMostShown; ++i) {
    if (!used_[i] || types::isOpen(row_->names[i])) continue;
    shown.push_back(i);
    fields.push_back(row.get(i));
  }
  llvm::Value* text = b.slotWith(b.module.string("the row "));
  appendText(b, text, b.record(fields), types::project(row_, shown));
  releaseAll(b, owned);
  return b.load(types::string(), text);
}

// A payload's strings are borrowed.
std::vector<Owner> RowRecords::ownedFromPayload(const Row& row) const {
  std::vector<Owner> owned;
  for (const auto [column, encoding] : payload_) {
    if (row_->parts[column]->holdsContainer()) owned.push_back({row.addressOf(column), row_->parts[column]});
  }
  return owned;
}

std::vector<Owner> RowRecords::read(Builder& b, llvm::Value* record, const Row& row, const Extras& extras) const {
  std::vector<Owner> owned = ownedFromPayload(row);
  plan::Columns missing = used_;
  const Cursor payload(b, b.offset(b.call("rt_record_payload", {record}), extras.payloadOffset));
  for (const auto [column, encoding] : payload_) {
    const Type type = row_->parts[column];
    row.forColumn(column, "decode", {payload.address()}, [&](Builder& inner, const Values& at) {
      inner.store(at[0], Cursor::at(inner, at[1]).decode(type, Encoding::Payload));
    });
    missing[column] = false;
  }
  const Cursor sortKey(
      b, b.ir.CreatePtrAdd(b.call("rt_record_key", {record}), groupCount_ == 0 ? b.integer(0) : extras.groupKeySize));
  for (std::size_t i = 0; i < readableCount_; ++i) {
    const std::size_t column = key_[i].column;
    const Type type = row_->parts[column];
    if (i < groupCount_) {
      if (missing[column]) row.set(column, b.field(extras.groupKey, i));
    } else if (missing[column]) {
      row.set(column, sortKey.decode(type, Encoding::AscendingKey));
      if (types::isCounted(type)) owned.push_back({row.addressOf(column), type});
    } else {
      sortKey.skipAscendingKey(type);
    }
    missing[column] = false;
  }
  for (std::size_t column = 0; column < used_.size(); ++column) {
    if (!used_[column]) row.setZero(column);
  }
  return owned;
}

}  // namespace millrace::codegen
