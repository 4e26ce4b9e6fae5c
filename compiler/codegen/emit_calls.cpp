// Calls of functions, of the runtime and of intrinsics, and uses of accumulators.

#include "compiler/codegen/accumulator_state.h"
#include "compiler/codegen/comparisons.h"
#include "compiler/codegen/containers.h"
#include "compiler/codegen/formatting.h"
#include "compiler/codegen/references.h"
#include "compiler/codegen/tree_emitter.h"
#include "compiler/tree/inspect.h"

namespace millrace::codegen {

using namespace tree;

namespace {

/// A library function takes its caller's site after its own parameters.
llvm::Function* functionFor(ModuleBuilder& module, const Function& function) {
  std::vector<llvm::Type*> parameters;
  for (const Variable* parameter : function.parameters) {
    parameters.push_back(parameter->storage == Storage::Reference ? module.pointer() : module.typeOf(parameter->type));
  }
  if (function.reportsAtCaller) parameters.push_back(module.pointer());
  return module.defineOnce(function.name, &function, module.typeOf(function.result), parameters,
                           [&](Builder& b, Values arguments) {
                             llvm::Value* site = function.reportsAtCaller ? arguments.back() : nullptr;
                             arguments.resize(function.parameters.size());
                             for (std::size_t i = 0; i < arguments.size(); ++i) {
                               if (function.parameters[i]->storage != Storage::Reference)
                                 arguments[i] = b.slotWith(arguments[i]);
                             }
                             return emitBody(b, function, arguments, {.site = site});
                           });
}

/// How many parameters the prototype has before those that `arguments` fill: the task, and then the site.
std::size_t hiddenParameterCount(const llvm::Function& callee, const Values& arguments) {
  auto remaining = static_cast<unsigned>(callee.arg_size());
  for (const llvm::Value* argument : llvm::reverse(arguments)) {
    const bool isInRegisters =
        argument->getType()->isStructTy() && !callee.hasParamAttribute(remaining - 1, llvm::Attribute::ByVal);
    remaining -= isInRegisters ? 2 : 1;
  }
  return remaining;
}

void sortList(Builder& b, llvm::Value* place, Type type) {
  const Type item = type->item();
  llvm::Function* less = b.module.defineOnce(
      "less", item, b.ir.getInt1Ty(), {b.module.pointer(), b.module.pointer()},
      [&](Builder& inner, const Values& pair) {
        return inner.ir.CreateIsNeg(order(inner, inner.load(item, pair[0]), inner.load(item, pair[1]), item));
      });
  llvm::Function* ranking = b.module.defineOnce(
      "rank", item, b.module.word(), {b.module.pointer()},
      [&](Builder& inner, const Values& address) { return rank(inner, inner.load(item, address[0]), item); });
  llvm::Value* tieBreak =
      item->isNumber() ? static_cast<llvm::Value*>(llvm::Constant::getNullValue(b.module.pointer())) : less;
  b.call("rt_list_sort", {b.task, place, entryType(b.module, type), ranking, tieBreak});
}

llvm::Value* removeEntry(Builder& b, llvm::Value* place, Type type, llvm::Value* key) {
  llvm::Value* dict = makeUnique(b, place, type);
  llvm::Value* number = findEntry(b, dict, type, key);
  llvm::Value* isFound = b.ir.CreateIsNotNeg(number);
  b.ifThen(isFound, [&] {
    release(b, b.load(types::entry(type), entryAt(b, dict, type, number)), types::entry(type));
    b.call("rt_dict_remove", {b.task, place, entryType(b.module, type), number});
  });
  return isFound;
}

}  // namespace

TreeEmitter::Value TreeEmitter::withArguments(const Node& node, llvm::function_ref<llvm::Value*(const Values&)> use) {
  const bool changesFirst = variableChangedBy(node) != nullptr;
  llvm::Value* result = withOperands(node, changesFirst ? 1 : 0, [&](Values arguments) {
    if (changesFirst) arguments.insert(arguments.begin(), addressOf(*node.operands[0]));
    if (!node.is<Call>() && (changesFirst || (node.is<Primitive>() && types::isCounted(node.type)))) mayAllocate(node);
    return use(arguments);
  });
  if (node.type->is(Kind::Never)) b_.unreachable();
  return node.type->is(Kind::Unit) || node.type->is(Kind::Never) ? nothing(node) : owned(result, node);
}

TreeEmitter::Value TreeEmitter::emit(const Call& call, const Node& node) {
  return withArguments(node, [&](Values arguments) {
    if (call.function->reportsAtCaller) arguments.push_back(siteOf(node));
    return b_.call(functionFor(b_.module, *call.function), std::move(arguments));
  });
}

TreeEmitter::Value TreeEmitter::emit(const Primitive& primitive, const Node& node) {
  return withArguments(node, [&](Values arguments) {
    const bool isOptional = node.type->is(Kind::Optional);
    // C++ stores a bool as a whole byte.
    const bool isFlag = isOptional && node.type->item()->is(Kind::Bool);
    llvm::Type* stored = isFlag ? b_.ir.getInt8Ty() : b_.module.typeOf(types::present(node.type));
    if (isOptional) arguments.push_back(b_.slotWith(llvm::Constant::getNullValue(stored)));
    const std::size_t hidden = hiddenParameterCount(*b_.module.helper(primitive.symbol), arguments);
    if (hidden > 1) arguments.insert(arguments.begin(), siteOf(node));
    if (hidden > 0) arguments.insert(arguments.begin(), b_.task);
    llvm::Value* result = b_.call(primitive.symbol, arguments);
    if (!isOptional) return result;
    llvm::Value* value = b_.ir.CreateLoad(stored, arguments.back());
    return b_.record({result, isFlag ? b_.ir.CreateIsNotNull(value) : value});
  });
}

TreeEmitter::Value TreeEmitter::emit(const Intrinsic& intrinsic, const Node& node) {
  return withArguments(node, [&](const Values& arguments) { return applyIntrinsic(intrinsic.kind, node, arguments); });
}

llvm::Value* TreeEmitter::applyIntrinsic(Intrinsic::Kind kind, const Node& node, const Values& arguments) {
  using enum Intrinsic::Kind;
  const Type type = node.operands[0]->type;
  llvm::Value* subject = arguments[0];
  const auto copyFrom = [&](llvm::Value* address) { return retain(b_, b_.load(node.type, address), node.type); };
  switch (kind) {
    case Size: return type->is(Kind::Rows) ? around_.rowCount : sizeOf(b_, subject, type);
    case Hash: return hash(b_, subject, type);
    case DictFind: return findEntry(b_, subject, type, arguments[1]);
    case DictEnd: return b_.call("rt_dict_end", {subject});
    case DictIsLive: return b_.call("rt_dict_is_live", {subject, arguments[1]});
    case DictKey: return copyFrom(entryAt(b_, subject, type, arguments[1]));
    case DictValue: return copyFrom(valueAt(b_, subject, type, arguments[1]));
    case DictRemove: return removeEntry(b_, subject, type, arguments[1]);
    case SetAdd: return findOrAddEntry(b_, subject, type, arguments[1]);
    case ListPush: addEntry(b_, subject, type, retain(b_, arguments[1], type->item())); return nullptr;
    case ListReserve: return b_.call("rt_list_reserve", {b_.task, subject, entryType(b_.module, type), arguments[1]});
    case ListSort: sortList(b_, subject, type); return nullptr;
    case AppendText: appendText(b_, subject, arguments[1], node.operands[1]->type); return nullptr;
    case ListInsert: {
      llvm::Value* item = retain(b_, arguments[2], type->item());
      b_.store(b_.call("rt_list_insert", {b_.task, subject, entryType(b_.module, type), arguments[1]}), item);
      return nullptr;
    }
    case ListRemove: {
      llvm::Value* list = makeUnique(b_, subject, type);
      llvm::Value* item = b_.load(node.type, entryAt(b_, list, type, arguments[1]));
      b_.call("rt_list_remove", {list, entryType(b_.module, type), arguments[1]});
      return item;
    }
  }
  std::unreachable();
}

TreeEmitter::Value TreeEmitter::emit(const Open& open, const Node& node) {
  llvm::Value* state = around_.states[open.accumulator] =
      b_.slot(AccumulatorState::layout(b_.module, *open.accumulator));
  AccumulatorState(b_, *open.accumulator, state).reset();
  return nothing(node);
}

TreeEmitter::Value TreeEmitter::emit(const Accumulate& accumulate, const Node& node) {
  return withArguments(node, [&](const Values& value) -> llvm::Value* {
    AccumulatorState(b_, *accumulate.accumulator, around_.states.at(accumulate.accumulator))
        .add(value[0], accumulate.subtracts);
    return nullptr;
  });
}

TreeEmitter::Value TreeEmitter::emit(const Result& result, const Node& node) {
  return withArguments(node, [&](const Values& start) {
    const AccumulatorState state(b_, *result.accumulator, around_.states.at(result.accumulator));
    return start.empty() ? state.result(nullptr, nullptr) : state.result(start[0], siteOf(node));
  });
}

TreeEmitter::Value TreeEmitter::emit(const Settle& /*settle*/, const Node& node) { return emit(*node.operands[0]); }

}  // namespace millrace::codegen
