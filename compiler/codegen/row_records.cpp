#include "compiler/codegen/row_records.h"

#include "compiler/codegen/references.h"

namespace millrace::codegen {

void writeRecord(Builder& b, llvm::Value* bound, llvm::function_ref<void(const Cursor&)> key,
                 llvm::function_ref<void(const Cursor&)> payload) {
  const Cursor cursor(b, b.call("rt_record_begin", {b.task, bound}));
  key(cursor);
  llvm::Value* keyEnd = cursor.position();
  payload(cursor);
  b.call("rt_record_end", {b.task, bound, keyEnd, cursor.position()});
}

RowRecords::RowRecords(const plan::Shuffle& shuffle)
    : RowRecords(shuffle.table->input->row, shuffle.rowColumns, shuffle.step().group, shuffle.step().sort) {}

RowRecords::RowRecords(const plan::Kept& kept) : RowRecords(kept.table->row, kept.columns, {}, {}) {}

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

void RowRecords::write(Builder& b, llvm::Value* row) const {
  llvm::Value* bound = b.integer(0);
  for (const auto* placements : {&key_, &payload_}) {
    for (const auto [column, encoding] : *placements) {
      bound = b.ir.CreateAdd(bound, encodedBound(b, b.field(row, column), row_->parts[column], encoding));
    }
  }
  const auto writerOf = [&](const std::vector<Placement>& placements) {
    return [&](const Cursor& cursor) {
      for (const auto [column, encoding] : placements)
        cursor.encode(b.field(row, column), row_->parts[column], encoding);
    };
  };
  writeRecord(b, bound, writerOf(key_), writerOf(payload_));
}

llvm::Value* RowRecords::read(Builder& b, llvm::Value* record, llvm::Value* key, llvm::Value* groupKeySize) const {
  Values fields(row_->parts.size());
  const Cursor payload(b, b.call("rt_record_payload", {record}));
  for (const auto [column, encoding] : payload_) fields[column] = payload.decode(row_->parts[column], encoding);
  const Cursor sortKey(b, b.ir.CreatePtrAdd(b.call("rt_record_key", {record}), groupKeySize));
  for (std::size_t i = 0; i < readableCount_; ++i) {
    const std::size_t column = key_[i].column;
    const Type type = row_->parts[column];
    if (used_[column] && fields[column] == nullptr) {
      fields[column] =
          i < groupCount_ ? retain(b, b.field(key, i), type) : sortKey.decode(type, Encoding::AscendingKey);
    } else if (i >= groupCount_) {
      sortKey.skipAscendingKey(type);
    }
  }
  for (std::size_t column = 0; column < fields.size(); ++column) {
    if (fields[column] == nullptr) fields[column] = b.module.zero(row_->parts[column]);
  }
  return b.record(fields);
}

}  // namespace millrace::codegen
