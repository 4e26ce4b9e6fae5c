#include "compiler/codegen/join_emitter.h"

#include "compiler/codegen/comparisons.h"

namespace millrace::codegen {
namespace {

/// A right record's payload starts with the hash of its key.
constexpr RowRecords::Extras kAfterHash{.payloadOffset = sizeof(std::uint64_t)};

plan::Columns withoutKey(plan::Columns columns) {
  columns.back() = false;
  return columns;
}

llvm::Value* keyOf(const Row& row) { return row.get(row.type()->parts.size() - 1); }

/// Reads `record` into `row`, or fills that with zeros if it is null.
std::vector<Owner> readIfThere(Builder& b, const RowRecords& records, llvm::Value* record, const Row& row,
                               const RowRecords::Extras& extras) {
  b.ifElse(
      b.ir.CreateIsNotNull(record), [&] { static_cast<void>(records.read(b, record, row, extras)); },
      [&] {
        for (std::size_t i = 0; i < row.type()->parts.size(); ++i) row.setZero(i);
      });
  return records.ownedFromPayload(row);
}

/// Copies the columns of one side, from `first` on.
void copySide(Builder& b, const Row& side, const plan::Columns& used, llvm::Value* isThere, const Row& joined,
              std::size_t first) {
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (!used[i]) {
      joined.setZero(first + i);
    } else {
      const bool gainsNull = joined.type()->parts[first + i] != side.type()->parts[i];
      joined.set(first + i, gainsNull ? b.record({isThere, side.get(i)}) : side.get(i));
    }
  }
}

}  // namespace

JoinEmitter::JoinEmitter(const plan::Sides& sides, bool notesOrigins)
    : sides_(sides),
      join_(sides.step()),
      left_(sides.table->input->row, withoutKey(sides.left)),
      right_(sides.table->other->row, withoutKey(sides.right)),
      key_(left_.row()->parts.back()->item()),
      notesOrigins_(notesOrigins) {}

void JoinEmitter::writeRight(Builder& b, const Row& row) const { write(b, row, true); }

void JoinEmitter::write(Builder& b, const Row& row, bool isRight) const {
  const RowRecords& records = isRight ? right_ : left_;
  const bool keepsUnmatched = isRight ? join_.keepsAllRight() : rt::keepsUnmatchedLeft(join_.kind);
  llvm::Value* key = keyOf(row);
  const auto putKey = [&](const Cursor& cursor) {
    b.ifThen(b.isPresent(key), [&] { cursor.encode(b.contents(key), key_, Encoding::AscendingKey); });
  };
  const auto putWord = [&](const Cursor& cursor, llvm::Value* word) {
    b.ir.CreateAlignedStore(word, cursor.position(), llvm::Align(1));
    cursor.moveTo(b.offset(cursor.position(), sizeof(std::uint64_t)));
  };
  const auto putPayload = [&](const Cursor& cursor) {
    if (isRight) putWord(cursor, hash(b, key, types::optional(key_)));
    records.putPayload(cursor, row);
    if (!isRight) putWord(cursor, notesOrigins_ ? b.call("rt_join_origin", {b.task}) : b.integer(0));
  };
  b.ifThen(keepsUnmatched ? b.ir.getTrue() : b.isPresent(key), [&] {
    llvm::Value* bound =
        b.ir.CreateAdd(records.bound(b, row), encodedBound(b, key, types::optional(key_), Encoding::AscendingKey));
    writeRecord(b, b.ir.CreateAdd(bound, b.integer(sizeof(std::uint64_t))), putKey, putPayload);
  });
}

llvm::Function* JoinEmitter::definePair(ModuleBuilder& module, llvm::Function* next) const {
  const auto body = [&](Builder& b, const Values& arguments) -> llvm::Value* {
    const Row joined(b, sides_.table->row);
    copySide(b, Row(b, left_.row(), arguments[0]), withoutKey(sides_.left), arguments[1], joined, 0);
    std::vector<Owner> owned;
    if (!join_.onlyFilters()) {
      const Row right(b, right_.row());
      owned = join_.keepsAllLeft() ? readIfThere(b, right_, arguments[2], right, kAfterHash)
                                   : right_.read(b, arguments[2], right, kAfterHash);
      copySide(b, right, withoutKey(sides_.right), b.ir.CreateIsNotNull(arguments[2]), joined, sides_.left.size());
    }
    b.call(next, {joined.address()});
    releaseAll(b, owned);
    return nullptr;
  };
  llvm::Function* pair =
      module.define("pair", nullptr, {module.pointer(), module.typeOf(types::boolean()), module.pointer()}, body);
  pair->addParamAttr(1, llvm::Attribute::NoAlias);
  pair->addFnAttr(llvm::Attribute::NoInline);
  return pair;
}

llvm::Value* JoinEmitter::findMatch(Builder& b, llvm::Value* table, llvm::Value* candidate, llvm::Value* key) const {
  llvm::Value* record = b.slotWith(candidate);
  const auto differs = [&] {
    llvm::Value* other =
        Cursor(b, b.call("rt_record_key", {b.loadPointer(record)})).decode(key_, Encoding::AscendingKey);
    llvm::Value* isSame = equal(b, key, other, key_);
    release(b, other, key_);
    return b.ir.CreateNot(isSame);
  };
  b.loopWhile(
      [&] { return b.choose(b.ir.CreateIsNotNull(b.loadPointer(record)), differs, [&] { return b.ir.getFalse(); }); },
      [&] { b.store(record, b.call("rt_join_next", {table, b.loadPointer(record)})); });
  return b.loadPointer(record);
}

void JoinEmitter::probe(Builder& b, const Row& row, std::size_t feed, llvm::Function* pair) const {
  llvm::Value* table = b.call("rt_join_table", {b.task, b.ir.getInt64(feed)});
  llvm::Value* none = llvm::Constant::getNullValue(b.module.pointer());
  llvm::BasicBlock* done = b.label("joined");
  b.ifRarely(b.ir.CreateIsNull(table), [&] {
    write(b, row, false);
    b.jump(done);
  });

  llvm::Value* key = b.contents(keyOf(row));
  llvm::Value* candidate = b.slotWith(b.choose(
      b.isPresent(keyOf(row)), [&] { return b.call("rt_join_first", {table, hash(b, key, key_)}); },
      [&] { return none; }));
  llvm::Value* isMatched = b.slotWith(b.ir.getFalse());
  llvm::Value* match = nullptr;
  b.loopWhile([&] { return b.ir.CreateIsNotNull(match = findMatch(b, table, b.loadPointer(candidate), key)); },
              [&] {
                b.store(isMatched, b.ir.getTrue());
                if (join_.keepsAllRight()) b.call("rt_join_mark", {table, match});
                if (join_.kind != rt::JoinKind::Anti) b.call(pair, {row.address(), b.ir.getTrue(), match});
                if (join_.onlyFilters()) b.jump(done);
                b.store(candidate, b.call("rt_join_next", {table, match}));
              });
  if (rt::keepsUnmatchedLeft(join_.kind)) {
    b.ifThen(b.ir.CreateNot(b.load(types::boolean(), isMatched)),
             [&] { b.call(pair, {row.address(), b.ir.getTrue(), none}); });
  }
  b.land(done);
}

void JoinEmitter::resume(Builder& b, llvm::Value* view, llvm::Function* pair) const {
  const Row row(b, left_.row());
  b.forRange(b.integer(0), b.call("rt_joined_count", {view}), [&](llvm::Value* index) {
    b.call("rt_set_row", {b.task, index});
    llvm::Value* left = b.call("rt_joined_left", {view, index});
    const std::vector<Owner> owned =
        join_.keepsAllRight() ? readIfThere(b, left_, left, row, {}) : left_.read(b, left, row);
    b.call(pair, {row.address(), b.ir.CreateIsNotNull(left), b.call("rt_joined_right", {view, index})});
    releaseAll(b, owned);
  });
}

llvm::Value* JoinEmitter::describe(Builder& b, llvm::Value* view) const {
  llvm::Value* index = b.call("rt_row", {b.task});
  llvm::Value* left = b.call("rt_joined_left", {view, index});
  if (!join_.keepsAllRight()) return left_.describe(b, left);
  return b.choose(
      b.ir.CreateIsNotNull(left), [&] { return left_.describe(b, left); },
      [&] { return right_.describe(b, b.call("rt_joined_right", {view, index}), kAfterHash); });
}

}  // namespace millrace::codegen
