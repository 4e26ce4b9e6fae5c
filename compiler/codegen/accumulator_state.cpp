#include "compiler/codegen/accumulator_state.h"

#include "compiler/codegen/comparisons.h"
#include "compiler/codegen/references.h"
#include "runtime/values/exact_sum.h"

namespace millrace::codegen {

using tree::Accumulator;
using tree::Relation;

AccumulatorState::Form AccumulatorState::formOf(const Accumulator& accumulator) {
  if (accumulator.kind == Accumulator::Kind::Count) return Form::Count;
  if (accumulator.kind != Accumulator::Kind::Sum) return Form::Pick;
  return accumulator.type->is(Kind::Int) ? Form::IntSum : Form::FloatSum;
}

llvm::StructType* AccumulatorState::layout(ModuleBuilder& module, const Accumulator& accumulator) {
  const auto words = [&](std::size_t bytes) {
    return llvm::ArrayType::get(module.word(), bytes / sizeof(std::int64_t));
  };
  switch (formOf(accumulator)) {
    case Form::IntSum: return llvm::StructType::get(words(sizeof(rt::IntSum)));
    case Form::FloatSum: return llvm::StructType::get(words(sizeof(rt::FloatSum)));
    case Form::Count: return llvm::StructType::get(words(sizeof(std::int64_t)));
    case Form::Pick: break;
  }
  return llvm::StructType::get(module.typeOf(accumulator.resultType()),
                               words(accumulator.dependsOnOrder() ? sizeof(std::int64_t) : 0));
}

void AccumulatorState::reset() const {
  b_.store(address_, llvm::Constant::getNullValue(layout(b_.module, accumulator_)));
}

void AccumulatorState::add(llvm::Value* value, bool subtracts) const {
  switch (form()) {
    case Form::IntSum: b_.call(subtracts ? "rt_int_sum_subtract" : "rt_int_sum_add", {address_, value}); return;
    case Form::FloatSum:
      b_.call("rt_float_sum_add", {b_.task, address_, subtracts ? b_.ir.CreateFNeg(value) : value});
      return;
    case Form::Count:
      b_.store(address_, b_.ir.CreateAdd(b_.loadWord(address_), subtracts ? b_.ir.CreateNeg(value) : value));
      return;
    case Form::Pick: break;
  }
  llvm::Value* here = accumulator_.dependsOnOrder() ? b_.call("rt_next_position", {b_.task}) : nullptr;
  b_.ifThen(prefers(value, here), [&] { pick(detach(b_, value, accumulator_.type), here); });
}

void AccumulatorState::merge(const AccumulatorState& other) const {
  switch (form()) {
    case Form::IntSum: b_.call("rt_int_sum_merge", {address_, other.address_}); return;
    case Form::FloatSum: b_.call("rt_float_sum_merge", {b_.task, address_, other.address_}); return;
    case Form::Count: add(b_.loadWord(other.address_), false); return;
    case Form::Pick: break;
  }
  llvm::Value* rival = other.picked();
  b_.ifThen(b_.isPresent(rival), [&] {
    llvm::Value* position = other.position();
    b_.ifElse(
        prefers(b_.contents(rival), position), [&] { pick(b_.contents(rival), position); }, [&] { other.dispose(); });
  });
}

llvm::Value* AccumulatorState::result(llvm::Value* start, llvm::Value* site) const {
  if (form() == Form::Pick) return retain(b_, picked(), accumulator_.resultType());
  if (form() == Form::Count) {
    if (start == b_.integer(0)) return b_.loadWord(address_);
    const Accumulator wide{.kind = Accumulator::Kind::Sum, .type = accumulator_.type};
    const AccumulatorState sum(b_, wide, b_.slot(layout(b_.module, wide)));
    sum.reset();
    sum.add(b_.loadWord(address_), false);
    return sum.result(start, site);
  }
  if (start != b_.module.zero(accumulator_.type)) add(start, false);
  llvm::Value* total = form() == Form::IntSum ? b_.call("rt_int_sum_finish", {b_.task, site, address_})
                                              : b_.call("rt_float_sum_finish", {b_.task, address_});
  reset();
  return total;
}

void AccumulatorState::dispose() const {
  if (form() == Form::FloatSum) b_.call("rt_float_sum_finish", {b_.task, address_});
  if (form() == Form::Pick) release(b_, picked(), accumulator_.resultType());
}

llvm::Value* AccumulatorState::encodedBound() const {
  // Enough for a 128-bit sum, a count or a position.
  llvm::Value* fixed = b_.integer(17);
  if (form() == Form::FloatSum) return b_.call("rt_float_sum_bound", {address_});
  if (form() != Form::Pick) return fixed;
  return b_.ir.CreateAdd(fixed, codegen::encodedBound(b_, picked(), accumulator_.resultType(), Encoding::Payload));
}

void AccumulatorState::encode(const Cursor& cursor) const {
  switch (form()) {
    case Form::IntSum: cursor.put("rt_int_sum_put", {address_}); return;
    case Form::FloatSum: cursor.moveTo(b_.call("rt_float_sum_put", {b_.task, cursor.position(), address_})); return;
    case Form::Count: cursor.put("rt_put_int", {b_.loadWord(address_)}); return;
    case Form::Pick: break;
  }
  cursor.encode(picked(), accumulator_.resultType(), Encoding::Payload);
  if (accumulator_.dependsOnOrder()) cursor.put("rt_put_int", {position()});
  dispose();
}

void AccumulatorState::decode(const Cursor& cursor) const {
  switch (form()) {
    case Form::IntSum: b_.call("rt_int_sum_get", {cursor.address(), address_}); return;
    case Form::FloatSum: b_.call("rt_float_sum_get", {b_.task, cursor.address(), address_}); return;
    case Form::Count: b_.store(address_, b_.call("rt_get_int", {cursor.address()})); return;
    case Form::Pick: break;
  }
  b_.store(address_, cursor.decode(accumulator_.resultType(), Encoding::Payload));
  if (accumulator_.dependsOnOrder()) b_.store(positionAddress(), b_.call("rt_get_int", {cursor.address()}));
}

llvm::Value* AccumulatorState::positionAddress() const {
  return b_.ir.CreateStructGEP(layout(b_.module, accumulator_), address_, 1);
}

llvm::Value* AccumulatorState::position() const {
  return accumulator_.dependsOnOrder() ? b_.loadWord(positionAddress()) : nullptr;
}

llvm::Value* AccumulatorState::prefers(llvm::Value* value, llvm::Value* position) const {
  using enum Accumulator::Kind;
  llvm::Value* holder = picked();
  const auto contest = [&]() -> llvm::Value* {
    const Accumulator::Kind kind = accumulator_.kind;
    if (position == nullptr) return beats(b_, value, b_.contents(holder), accumulator_.type, kind == Greatest);
    const Relation relation = accumulator_.relation;
    const bool keepsFirst =
        kind == First || (kind == Best && (relation == Relation::Less || relation == Relation::Greater));
    llvm::Value* winsTie =
        keepsFirst ? b_.ir.CreateICmpSLT(position, this->position()) : b_.ir.CreateICmpSGT(position, this->position());
    if (kind != Best) return winsTie;
    llvm::Value* sign = order(b_, b_.field(value, 0), b_.field(b_.contents(holder), 0), accumulator_.type->item());
    llvm::Value* wins = relation <= Relation::LessEqual ? b_.ir.CreateIsNeg(sign) : b_.ir.CreateIsNotNeg(sign);
    return b_.ir.CreateSelect(b_.ir.CreateIsNull(sign), winsTie, wins);
  };
  return b_.choose(b_.isPresent(holder), contest, [&] { return b_.ir.getTrue(); });
}

void AccumulatorState::pick(llvm::Value* ownedValue, llvm::Value* position) const {
  replace(b_, address_, b_.wrap(ownedValue), accumulator_.resultType());
  if (position != nullptr) b_.store(positionAddress(), position);
}

}  // namespace millrace::codegen
