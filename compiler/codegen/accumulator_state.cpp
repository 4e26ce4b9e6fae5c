#include "compiler/codegen/accumulator_state.h"

#include "compiler/codegen/comparisons.h"
#include "compiler/codegen/references.h"
#include "runtime/summaries/moments.h"
#include "runtime/summaries/sketch.h"
#include "runtime/values/decimal_sum.h"
#include "runtime/values/exact_sum.h"

namespace millrace::codegen {

using tree::Accumulator;
using tree::Relation;

/// The runtime has `PREFIX_add(state, value)`, `_merge(into, from)`, `_put(cursor, state)` and `_get(cursor, state)`.
struct AccumulatorState::RuntimeState {
  std::string_view prefix;
  std::size_t bytes;
  /// For a state that holds memory: the function that frees it. All of its functions then take the task first, but for
  /// `_bound(state)`, the most that `_put` writes. Any other state is written in at most a byte more than its size.
  std::string_view disposer;

  [[nodiscard]] bool holdsMemory() const { return !disposer.empty(); }
};

const AccumulatorState::RuntimeState* AccumulatorState::runtimeStateOf(const Accumulator& accumulator) {
  static constexpr RuntimeState kIntSum{.prefix = "rt_int_sum", .bytes = sizeof(rt::IntSum)};
  static constexpr RuntimeState kDecimalSum{.prefix = "rt_decimal_sum", .bytes = sizeof(rt::DecimalSum)};
  static constexpr RuntimeState kFloatSum{
      .prefix = "rt_float_sum", .bytes = sizeof(rt::FloatSum), .disposer = "finish"};
  static constexpr RuntimeState kMoments{.prefix = "rt_moments", .bytes = sizeof(rt::Moments), .disposer = "dispose"};
  static constexpr RuntimeState kSketch{.prefix = "rt_sketch", .bytes = sizeof(rt::Sketch), .disposer = "dispose"};
  if (accumulator.kind == Accumulator::Kind::Variance) return &kMoments;
  if (accumulator.kind == Accumulator::Kind::Sketch) return &kSketch;
  if (accumulator.kind != Accumulator::Kind::Sum) return nullptr;
  if (accumulator.type->is(Kind::Decimal)) return &kDecimalSum;
  return accumulator.type->is(Kind::Int) ? &kIntSum : &kFloatSum;
}

llvm::Value* AccumulatorState::callRuntime(std::string_view verb, Values arguments) const {
  if (runtime_->holdsMemory() && verb != "bound") arguments.insert(arguments.begin(), b_.task);
  return b_.call(std::string(runtime_->prefix) + "_" + std::string(verb), arguments);
}

llvm::StructType* AccumulatorState::layout(ModuleBuilder& module, const Accumulator& accumulator) {
  const auto words = [&](std::size_t bytes) {
    return llvm::ArrayType::get(module.word(), bytes / sizeof(std::int64_t));
  };
  if (const RuntimeState* runtime = runtimeStateOf(accumulator)) return llvm::StructType::get(words(runtime->bytes));
  if (accumulator.kind == Accumulator::Kind::Count) return llvm::StructType::get(words(sizeof(std::int64_t)));
  return llvm::StructType::get(module.typeOf(accumulator.resultType()),
                               words(accumulator.dependsOnOrder() ? sizeof(std::int64_t) : 0));
}

void AccumulatorState::reset() const {
  b_.store(address_, llvm::Constant::getNullValue(layout(b_.module, accumulator_)));
}

void AccumulatorState::add(llvm::Value* value, bool subtracts) const {
  if (subtracts && accumulator_.type->is(Kind::Float)) {
    add(b_.ir.CreateFNeg(value), false);
  } else if (runtime_ != nullptr) {
    callRuntime(subtracts ? "subtract" : "add", {address_, value});
  } else if (isCount()) {
    b_.addTo(address_, subtracts ? b_.ir.CreateNeg(value) : value);
  } else {
    llvm::Value* here = accumulator_.dependsOnOrder() ? b_.call("rt_next_position", {b_.task}) : nullptr;
    b_.ifThen(prefers(value, here), [&] { pick(detach(b_, value, accumulator_.type), here); });
  }
}

void AccumulatorState::merge(const AccumulatorState& other) const {
  if (runtime_ != nullptr) {
    callRuntime("merge", {address_, other.address_});
  } else if (isCount()) {
    add(b_.loadWord(other.address_), false);
  } else {
    llvm::Value* rival = other.picked();
    b_.ifThen(b_.isPresent(rival), [&] {
      llvm::Value* position = other.position();
      b_.ifElse(
          prefers(b_.contents(rival), position), [&] { pick(b_.contents(rival), position); }, [&] { other.dispose(); });
    });
  }
}

llvm::Value* AccumulatorState::result(llvm::Value* start, llvm::Value* site) const {
  if (isCount()) {
    if (start == b_.integer(0)) return b_.loadWord(address_);
    const Accumulator wide{.kind = Accumulator::Kind::Sum, .type = accumulator_.type};
    const AccumulatorState sum(b_, wide, b_.slot(layout(b_.module, wide)));
    sum.reset();
    sum.add(b_.loadWord(address_), false);
    return sum.result(start, site);
  }
  if (runtime_ == nullptr) return retain(b_, picked(), accumulator_.resultType());
  if (start != b_.module.zero(accumulator_.type)) add(start, false);
  llvm::Value* total = finishSum(site);
  reset();
  return total;
}

llvm::Value* AccumulatorState::finishSum(llvm::Value* site) const {
  const Type type = accumulator_.type;
  if (type->is(Kind::Decimal)) return callRuntime("finish", {site, address_, b_.integer(type->scale)});
  return callRuntime("finish", runtime_->holdsMemory() ? Values{address_} : Values{b_.task, site, address_});
}

void AccumulatorState::dispose() const {
  if (runtime_ != nullptr) {
    if (runtime_->holdsMemory()) callRuntime(runtime_->disposer, {address_});
  } else if (!isCount()) {
    release(b_, picked(), accumulator_.resultType());
  }
}

llvm::Value* AccumulatorState::encodedBound() const {
  if (runtime_ != nullptr) {
    return runtime_->holdsMemory() ? callRuntime("bound", {address_}) : b_.ir.getInt64(runtime_->bytes + 1);
  }
  // Enough for a count or a position.
  llvm::Value* fixed = b_.integer(9);
  if (isCount()) return fixed;
  return b_.ir.CreateAdd(fixed, codegen::encodedBound(b_, picked(), accumulator_.resultType(), Encoding::Payload));
}

void AccumulatorState::encode(const Cursor& cursor) const {
  if (runtime_ != nullptr) {
    cursor.moveTo(callRuntime("put", {cursor.position(), address_}));
  } else if (isCount()) {
    cursor.put("rt_put_int", {b_.loadWord(address_)});
  } else {
    cursor.encode(picked(), accumulator_.resultType(), Encoding::Payload);
    if (accumulator_.dependsOnOrder()) cursor.put("rt_put_int", {position()});
    dispose();
  }
}

void AccumulatorState::decode(const Cursor& cursor) const {
  if (runtime_ != nullptr) {
    callRuntime("get", {cursor.address(), address_});
  } else if (isCount()) {
    b_.store(address_, b_.call("rt_get_int", {cursor.address()}));
  } else {
    b_.store(address_, cursor.decode(accumulator_.resultType(), Encoding::Payload));
    if (accumulator_.dependsOnOrder()) b_.store(positionAddress(), b_.call("rt_get_int", {cursor.address()}));
  }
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
