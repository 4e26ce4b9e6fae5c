#include "compiler/codegen/fold_emitter.h"

#include <format>
#include <ranges>

#include "compiler/codegen/packed_key.h"
#include "compiler/codegen/row_records.h"
#include "runtime/shuffle/fold_table.h"

namespace millrace::codegen {
namespace {

/// Stands for null among plain keys: it is neither UTF-8 nor as long as a word.
constexpr std::string_view kNullKey = "\xFF";

llvm::StructType* layoutOf(ModuleBuilder& module, const plan::Fold& fold) {
  std::vector<llvm::Type*> parts;
  parts.reserve(fold.accumulators.size());
  for (const tree::Accumulator* each : fold.accumulators) parts.push_back(AccumulatorState::layout(module, *each));
  return llvm::StructType::get(module.context(), parts);
}

}  // namespace

FoldEmitter::FoldEmitter(ModuleBuilder& module, const plan::Shuffle& shuffle, const plan::Fold& fold)
    : module_(module),
      fold_(fold),
      group_(shuffle.step().group),
      key_(fold.finish->parameters.front()->type),
      layout_(layoutOf(module, fold)) {}

llvm::Constant* FoldEmitter::foldType() const {
  return module_.once("fold type", &fold_, [&] {
    llvm::Type* pointer = module_.pointer();
    llvm::Function* merging =
        module_.define("merge", nullptr, {pointer, pointer}, [&](Builder& b, const Values& states) {
          merge(b, states[0], states[1]);
          return nullptr;
        });
    llvm::Function* saving =
        module_.define("save", nullptr, {pointer, module_.word(), pointer}, [&](Builder& b, const Values& arguments) {
          save(b, b.record({arguments[0], arguments[1]}), arguments[2]);
          return nullptr;
        });
    merging->addFnAttr(llvm::Attribute::AlwaysInline);
    saving->addFnAttr(llvm::Attribute::InlineHint);
    llvm::Function* flushing = module_.declare("flush", nullptr, {});
    llvm::Constant* type = module_.constant(module_.structure(
        sizeof(rt::FoldType),
        {{offsetof(rt::FoldType, keyWords), module_.integer(key_->parts.size() > 1 ? 4 : 2)},
         {offsetof(rt::FoldType, stateSize), module_.integer(module_.sizeOf(layout_))},
         {offsetof(rt::FoldType, initialState), module_.constant(llvm::Constant::getNullValue(layout_))},
         {offsetof(rt::FoldType, merge), merging},
         {offsetof(rt::FoldType, save), saving},
         {offsetof(rt::FoldType, flush), flushing}}));
    module_.define(flushing, [&](Builder& b, const Values&) { return b.call("rt_fold_flush", {b.task, type}); });
    return type;
  });
}

bool FoldEmitter::isPlainKey() const {
  if (key_->parts.size() != 1) return false;
  const Type type = types::present(key_->item());
  return type->is(Kind::String) || module_.typeOf(type) == module_.word();
}

llvm::Value* FoldEmitter::findPlainState(Builder& b, llvm::Value* key) const {
  const auto find = [&](llvm::Value* present) {
    return b.call(isTextKey() ? "rt_fold_slot" : "rt_fold_slot_word", {b.task, foldType(), present});
  };
  if (!key_->item()->is(Kind::Optional)) return find(key);
  if (isTextKey()) return find(b.ir.CreateSelect(b.isPresent(key), b.contents(key), module_.string(kNullKey)));
  return b.choose(
      b.isPresent(key), [&] { return find(b.contents(key)); },
      [&] { return b.call("rt_fold_slot", {b.task, foldType(), module_.string(kNullKey)}); });
}

void FoldEmitter::encodeKey(Builder& b, const Cursor& cursor, llvm::Value* key) const {
  const auto putPresent = [&] {
    isTextKey() ? cursor.encode(key, types::string(), Encoding::AscendingKey) : cursor.put("rt_put_bytes", {key});
  };
  if (const std::optional<PackedKey> packed = PackedKey::of(key_)) {
    b.ifElse(
        b.ir.CreateIsNull(b.textSize(key)),
        [&] { cursor.encode(packed->unpack(b, b.field(key, 0)), key_, Encoding::AscendingKey); }, putPresent);
    return;
  }
  if (!isPlainKey() || !key_->item()->is(Kind::Optional)) {
    putPresent();
    return;
  }
  llvm::Value* isNull = b.call("rt_str_equal", {key, module_.string(kNullKey)});
  cursor.encode(isNull, types::boolean(), Encoding::AscendingKey);
  b.ifThen(b.ir.CreateNot(isNull), putPresent);
}

llvm::Value* FoldEmitter::findState(Builder& b, const Row& row) const {
  Values fields;
  for (const std::size_t column : group_) fields.push_back(row.get(column));
  if (isPlainKey()) return findPlainState(b, fields.front());
  llvm::Value* key = b.record(fields);
  const auto findEncoded = [&] {
    llvm::Value* bytes = b.call("rt_scratch", {b.task, encodedBound(b, key, key_, Encoding::AscendingKey)});
    const Cursor cursor(b, bytes);
    cursor.encode(key, key_, Encoding::AscendingKey);
    return b.call("rt_fold_slot", {b.task, foldType(), b.textBetween(bytes, cursor.position())});
  };
  const std::optional<PackedKey> packed = PackedKey::of(key_);
  if (!packed) return findEncoded();
  const auto findPacked = [&] {
    const Values words = packed->pack(b, key);
    return b.call("rt_fold_slot_packed", {b.task, foldType(), words[0], words[1], words[2], words[3]});
  };
  return b.choose(packed->fits(b, key), findPacked, findEncoded);
}

void FoldEmitter::update(Builder& b, const Row& row) const {
  emitBody(b, *fold_.update, {row.address()}, withStates(b, findState(b, row)));
}

llvm::Value* FoldEmitter::mergeRecords(Builder& b, llvm::Value* view, llvm::Value* begin, llvm::Value* end) const {
  llvm::Value* total = b.slotWith(llvm::Constant::getNullValue(layout_));
  llvm::Value* saved = b.slot(layout_);
  b.forRange(begin, end, [&](llvm::Value* index) {
    const Cursor cursor(b, b.call("rt_record_payload", {b.call("rt_sorted_record", {view, index})}));
    forEachPart(b, "decode", {saved}, cursor.address(),
                [](Builder& inner, auto parts, llvm::Value* at) { parts[0].decode(Cursor::at(inner, at)); });
    merge(b, total, saved);
  });
  return total;
}

void FoldEmitter::combine(Builder& b, llvm::Value* view, llvm::Value* keySize) const {
  llvm::Value* key = b.call("rt_record_key", {b.call("rt_sorted_record", {view, b.integer(0)})});
  writeState(
      b, mergeRecords(b, view, b.integer(0), b.call("rt_sorted_count", {view})), keySize,
      [&](const Cursor& cursor) { cursor.put("rt_put_bytes", {b.textBetween(key, b.ir.CreatePtrAdd(key, keySize))}); });
}

void FoldEmitter::finish(Builder& b, llvm::Value* key, llvm::Value* view, llvm::Value* begin, llvm::Value* end,
                         llvm::Function* next) const {
  llvm::Value* total = mergeRecords(b, view, begin, end);
  const auto emitFinish = [&](Builder& inner, const Values& keyAndState) -> llvm::Value* {
    Surroundings surroundings = withStates(inner, keyAndState[1]);
    surroundings.next = next;
    emitBody(inner, *fold_.finish, {keyAndState[0]}, std::move(surroundings));
    return nullptr;
  };
  if (fold_.accumulators.size() <= kWidestInRegisters) {
    emitFinish(b, {b.slotWith(key), total});
  } else {
    llvm::Function* finishing = module_.define("finish", nullptr, {module_.pointer(), module_.pointer()}, emitFinish);
    keepCallsIfLong(finishing);
    b.call(finishing, {b.slotWith(key), total});
  }
  forEachPart(b, "dispose", {total}, total, [](Builder&, auto parts, llvm::Value*) { parts[0].dispose(); });
}

Surroundings FoldEmitter::withStates(Builder& b, llvm::Value* state) const {
  Surroundings surroundings;
  for (unsigned i = 0; i < fold_.accumulators.size(); ++i) {
    surroundings.states[fold_.accumulators[i]] = b.ir.CreateStructGEP(layout_, state, i);
  }
  return surroundings;
}

void FoldEmitter::forEachPart(Builder& b, const std::string& name, const Values& states, llvm::Value* more,
                              PartAction body) const {
  for (unsigned i = 0; i < fold_.accumulators.size(); ++i) {
    const tree::Accumulator& accumulator = *fold_.accumulators[i];
    const auto run = [&](Builder& inner, const Values& arguments) -> llvm::Value* {
      std::vector<AccumulatorState> parts;
      for (llvm::Value* address : std::span(arguments).first(states.size()))
        parts.emplace_back(inner, accumulator, address);
      body(inner, parts, arguments.back());
      return nullptr;
    };
    Values arguments;
    for (llvm::Value* state : states) arguments.push_back(b.ir.CreateStructGEP(layout_, state, i));
    arguments.push_back(more);
    if (fold_.accumulators.size() <= kWidestInRegisters) {
      run(b, arguments);
      continue;
    }
    const std::string shared =
        std::format("{}.{}.{}", name, std::to_underlying(accumulator.kind), std::to_underlying(accumulator.relation));
    llvm::Function* function = module_.defineOnce(shared, accumulator.type, nullptr,
                                                  std::vector<llvm::Type*>(arguments.size(), module_.pointer()), run);
    function->addFnAttr(llvm::Attribute::NoInline);
    b.call(function, std::move(arguments));
  }
}

void FoldEmitter::merge(Builder& b, llvm::Value* into, llvm::Value* from) const {
  forEachPart(b, "merge", {into, from}, into, [](Builder&, auto parts, llvm::Value*) { parts[0].merge(parts[1]); });
}

void FoldEmitter::save(Builder& b, llvm::Value* key, llvm::Value* state) const {
  // A packed key counts as empty.
  llvm::Value* keyBound =
      b.ir.CreateAdd(encodedBound(b, key, types::string(), Encoding::AscendingKey), b.integer(2 * sizeof(rt::FoldKey)));
  writeState(b, state, keyBound, [&](const Cursor& cursor) { encodeKey(b, cursor, key); });
}

void FoldEmitter::writeState(Builder& b, llvm::Value* state, llvm::Value* keyBound,
                             llvm::function_ref<void(const Cursor&)> writeKey) const {
  llvm::Value* bound = b.slotWith(keyBound);
  forEachPart(b, "bound", {state}, bound,
              [](Builder& inner, auto parts, llvm::Value* total) { inner.addTo(total, parts[0].encodedBound()); });
  writeRecord(b, b.loadWord(bound), writeKey, [&](const Cursor& cursor) {
    forEachPart(b, "encode", {state}, cursor.address(),
                [](Builder& inner, auto parts, llvm::Value* at) { parts[0].encode(Cursor::at(inner, at)); });
  });
}

}  // namespace millrace::codegen
