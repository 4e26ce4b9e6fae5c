// Ownership of values, and expressions that make or combine them.

#include <algorithm>
#include <cassert>

#include "compiler/codegen/comparisons.h"
#include "compiler/codegen/containers.h"
#include "compiler/codegen/references.h"
#include "compiler/codegen/tree_emitter.h"
#include "compiler/diagnostics/diagnostics.h"

namespace millrace::codegen {

using namespace tree;

namespace {

llvm::Value* decimalArithmetic(Builder& b, const Node& node, llvm::Value* site, llvm::Value* left, llvm::Value* right) {
  using enum Arithmetic::Kind;
  const auto scaleOf = [&](const Node* value) { return b.integer(types::present(value->type)->scale); };
  const Arithmetic::Kind kind = node.as<Arithmetic>()->kind;
  if (kind <= Subtract)
    return b.call(kind == Add ? "rt_decimal_add" : "rt_decimal_subtract", {site, left, right, scaleOf(&node)});
  Values arguments{site, left, right, scaleOf(node.operands[0]), scaleOf(node.operands[1])};
  if (kind == Divide) arguments.push_back(scaleOf(&node));
  return b.call(kind == Divide ? "rt_decimal_divide" : "rt_decimal_multiply", arguments);
}

}  // namespace

llvm::Value* emitBody(Builder& b, const Function& function, const Values& arguments, Surroundings surroundings) {
  return TreeEmitter(b, std::move(surroundings)).run(function, arguments);
}

llvm::Value* TreeEmitter::run(const Function& function, const Values& arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) addresses_[function.parameters[i]] = arguments[i];
  if (around_.site == nullptr) b_.locate(function.span);
  if (function.isRecursive) {
    b_.call("rt_enter_recursion", {b_.task, siteOf(*function.body)});
    allowInterruption();
  }
  llvm::Value* result = take(*function.body, function.result);
  if (function.isRecursive) b_.call("rt_leave_recursion", {b_.task});
  return result;
}

TreeEmitter::Value TreeEmitter::emit(const Node& node) {
  const llvm::DebugLoc outer = b_.ir.getCurrentDebugLocation();
  if (around_.site == nullptr) b_.locate(node.span);
  const std::size_t debtCount = debts_.size();
  const Value value = std::visit([&](const auto& op) { return emit(op, node); }, node.op);
  // Only a Let adds to the scope around it.
  if (!node.is<Let>()) {
    assert(std::ranges::none_of(std::span(debts_).subspan(debtCount), &Debt::isOfScope));
    debts_.resize(debtCount);
  }
  if (outer) b_.ir.SetCurrentDebugLocation(outer);
  return value;
}

llvm::Value* TreeEmitter::take(const Node& node, Type type) {
  const Value value = emit(node);
  if (!node.type->is(Kind::Never)) return own(value);
  b_.unreachable();
  return b_.module.zero(type);
}

llvm::Value* TreeEmitter::own(Value value) { return value.isOwned ? value.ir : retain(b_, value.ir, value.type); }

void TreeEmitter::drop(Value value) {
  if (value.isOwned) release(b_, value.ir, value.type);
}

TreeEmitter::Value TreeEmitter::pending(Value value) {
  debts_.push_back({.pay = [this, value] { drop(value); }});
  return value;
}

llvm::Value* TreeEmitter::withOperands(const Node& node, std::size_t first,
                                       llvm::function_ref<llvm::Value*(const Values&)> use) {
  std::vector<Value> operands;
  Values borrowed;
  for (const Node* operand : std::span(node.operands).subspan(first)) {
    borrowed.push_back(operands.emplace_back(pending(emit(*operand))).ir);
  }
  llvm::Value* result = use(borrowed);
  for (const Value& operand : operands) drop(operand);
  return result;
}

llvm::Value* TreeEmitter::siteOf(const Node& node) {
  return around_.site != nullptr ? around_.site : b_.module.characters(renderExcerpt(node.span));
}

void TreeEmitter::mayAllocate(const Node& node) { b_.call("rt_may_allocate", {b_.task, siteOf(node)}); }

TreeEmitter::Value TreeEmitter::emit(const Constant& constant, const Node& node) {
  return {
      std::visit(Overloaded{
                     [&](bool value) -> llvm::Value* { return b_.ir.getInt1(value); },
                     [&](std::int64_t value) -> llvm::Value* {
                       if (!node.type->is(Kind::Decimal)) return b_.integer(value);
                       return b_.record({b_.integer(value), b_.integer(value < 0 ? -1 : 0)});
                     },
                     [&](double value) -> llvm::Value* { return llvm::ConstantFP::get(b_.ir.getDoubleTy(), value); },
                     [&](const std::string& value) -> llvm::Value* { return b_.module.string(value); },
                 },
                 constant.value),
      node.type};
}

TreeEmitter::Value TreeEmitter::emit(const Zero& /*zero*/, const Node& node) { return nothing(node); }

TreeEmitter::Value TreeEmitter::emit(const MakeRecord& /*make*/, const Node& node) {
  Values fields;
  for (const Node* field : node.operands) fields.push_back(pending(owned(take(*field), *field)).ir);
  return owned(b_.record(fields), node);
}

TreeEmitter::Value TreeEmitter::emit(const MakeContainer& /*make*/, const Node& node) {
  if (node.operands.empty()) return nothing(node);
  const Type entry = types::entry(node.type);
  Values entries;
  for (const Node* operand : node.operands) entries.push_back(pending({take(*operand, entry), entry, true}).ir);
  // The entries are laid out in an array for one loop to add, so that a long literal is little code.
  auto* layout = llvm::ArrayType::get(b_.module.typeOf(entry), entries.size());
  const auto addressIn = [&](llvm::Value* array, llvm::Value* i) {
    return b_.ir.CreateGEP(layout->getElementType(), array, i);
  };
  std::vector<llvm::Constant*> constants;
  for (llvm::Value* each : entries) constants.push_back(llvm::dyn_cast<llvm::Constant>(each));
  const bool isConstant = !std::ranges::contains(constants, nullptr);
  llvm::Value* array = isConstant ? b_.module.constant(llvm::ConstantArray::get(layout, constants)) : b_.slot(layout);
  for (std::size_t i = 0; i < entries.size() && !isConstant; ++i)
    b_.store(addressIn(array, b_.ir.getInt64(i)), entries[i]);
  llvm::Value* container = b_.slotWith(b_.module.zero(node.type));
  b_.forRange(b_.integer(0), b_.integer(std::ssize(entries)),
              [&](llvm::Value* i) { addEntry(b_, container, node.type, b_.load(entry, addressIn(array, i))); });
  return owned(b_.loadPointer(container), node);
}

TreeEmitter::Value TreeEmitter::passingNull(const Node& node,
                                            llvm::function_ref<llvm::Value*(llvm::Value*, llvm::Value*)> combine) {
  return withArguments(node, [&](Values pair) {
    if (!node.type->is(Kind::Optional)) return combine(pair[0], pair[1]);
    llvm::Value* arePresent = b_.ir.getTrue();
    for (std::size_t i = 0; i < pair.size(); ++i) {
      if (!node.operands[i]->type->is(Kind::Optional)) continue;
      arePresent = b_.ir.CreateAnd(b_.isPresent(pair[i]), arePresent);
      pair[i] = b_.contents(pair[i]);
    }
    return b_.choose(
        arePresent, [&] { return b_.wrap(combine(pair[0], pair[1])); }, [&] { return b_.module.zero(node.type); });
  });
}

TreeEmitter::Value TreeEmitter::emit(const Arithmetic& arithmetic, const Node& node) {
  return passingNull(node, [&](llvm::Value* left, llvm::Value* right) {
    if (types::present(node.type)->is(Kind::Decimal)) return decimalArithmetic(b_, node, siteOf(node), left, right);
    const auto checked = [&](llvm::Intrinsic::ID onInts, llvm::Instruction::BinaryOps onFloats, char spelling) {
      if (left->getType()->isDoubleTy()) return b_.ir.CreateBinOp(onFloats, left, right);
      llvm::Value* result = b_.ir.CreateBinaryIntrinsic(onInts, left, right);
      b_.ifRarely(b_.field(result, 1),
                  [&] { b_.raise("rt_raise_overflow", {siteOf(node), left, b_.integer(spelling), right}); });
      return b_.field(result, 0);
    };
    switch (arithmetic.kind) {
      case Arithmetic::Kind::Add: return checked(llvm::Intrinsic::sadd_with_overflow, llvm::Instruction::FAdd, '+');
      case Arithmetic::Kind::Subtract:
        return checked(llvm::Intrinsic::ssub_with_overflow, llvm::Instruction::FSub, '-');
      case Arithmetic::Kind::Multiply:
        return checked(llvm::Intrinsic::smul_with_overflow, llvm::Instruction::FMul, '*');
      case Arithmetic::Kind::Divide: return b_.ir.CreateFDiv(left, right);
      case Arithmetic::Kind::BitAnd: return b_.ir.CreateAnd(left, right);
      case Arithmetic::Kind::BitOr: return b_.ir.CreateOr(left, right);
      case Arithmetic::Kind::BitXor: return b_.ir.CreateXor(left, right);
    }
    std::unreachable();
  });
}

TreeEmitter::Value TreeEmitter::emit(const Compare& comparison, const Node& node) {
  return withArguments(node, [&](const Values& pair) {
    return compare(b_, comparison.relation, pair[0], node.operands[0]->type, pair[1], node.operands[1]->type);
  });
}

TreeEmitter::Value TreeEmitter::emit(const Extreme& extreme, const Node& node) {
  const Type type = types::present(node.type);
  const auto best = [&](llvm::Value* holder, llvm::Value* challenger) {
    return retain(b_, b_.ir.CreateSelect(beats(b_, challenger, holder, type, extreme.isGreatest), challenger, holder),
                  type);
  };
  if (!extreme.startsNull) return passingNull(node, best);
  return withArguments(node, [&](const Values& pair) {
    return b_.wrap(b_.choose(
        b_.isPresent(pair[0]), [&] { return best(b_.contents(pair[0]), pair[1]); },
        [&] { return retain(b_, pair[1], type); }));
  });
}

TreeEmitter::Value TreeEmitter::emit(const ToFloat& /*conversion*/, const Node& node) {
  return owned(b_.ir.CreateSIToFP(take(*node.operands[0]), b_.ir.getDoubleTy()), node);
}

TreeEmitter::Value TreeEmitter::emit(const Wrap& /*wrap*/, const Node& node) {
  const Value value = emit(*node.operands[0]);
  return {b_.wrap(value.ir), node.type, value.isOwned};
}

TreeEmitter::Value TreeEmitter::emit(const IsNull& /*test*/, const Node& node) {
  return withArguments(node, [&](const Values& optional) { return b_.ir.CreateNot(b_.isPresent(optional[0])); });
}

TreeEmitter::Value TreeEmitter::emit(const Coalesce& /*coalesce*/, const Node& node) {
  llvm::Value* optional = take(*node.operands[0]);
  return owned(
      b_.choose(
          b_.isPresent(optional), [&] { return node.type->is(Kind::Optional) ? optional : b_.contents(optional); },
          [&] { return take(*node.operands[1], node.type); }),
      node);
}

TreeEmitter::Value TreeEmitter::emit(const Copy& /*copy*/, const Node& node) {
  return owned(take(*node.operands[0]), node);
}

}  // namespace millrace::codegen
