#include "compiler/codegen/builder.h"

#include <llvm/IR/MDBuilder.h>

#include <stdexcept>

namespace millrace::codegen {

Builder::Builder(ModuleBuilder& owner, llvm::Function* function)
    : module(owner),
      ir(llvm::BasicBlock::Create(owner.context(), "entry", function)),
      task(function->getArg(0)),
      function_(function) {}

// C++ passes a string in two registers while it has them, and then in memory.
llvm::Value* Builder::call(std::string_view helper, const Values& arguments) {
  llvm::Function* callee = module.helper(helper);
  Values lowered;
  for (llvm::Value* argument : arguments) {
    if (!argument->getType()->isStructTy()) {
      lowered.push_back(argument);
    } else if (callee->hasParamAttribute(static_cast<unsigned>(lowered.size()), llvm::Attribute::ByVal)) {
      // The call copies it in one piece, and would wait for two stores that had just filled a slot.
      auto* constant = llvm::dyn_cast<llvm::Constant>(argument);
      lowered.push_back(constant != nullptr ? module.constant(constant) : slotWith(argument));
    } else {
      lowered.insert(lowered.end(), {field(argument, 0), field(argument, 1)});
    }
  }
  if (!std::ranges::equal(lowered, callee->getFunctionType()->params(), {}, &llvm::Value::getType)) {
    throw std::logic_error("a call does not fit the prototype of " + std::string(helper));
  }
  llvm::CallInst* result = ir.CreateCall(callee, lowered);
  result->setAttributes(callee->getAttributes().removeFnAttributes(module.context()));
  return result;
}

llvm::Value* Builder::call(llvm::Function* function, Values arguments) {
  arguments.insert(arguments.begin(), task);
  return ir.CreateCall(function, arguments);
}

void Builder::raise(std::string_view helper, const Values& arguments) {
  call(helper, arguments);
  unreachable();
}

llvm::Value* Builder::slot(llvm::Type* type) {
  llvm::BasicBlock& entry = function_->getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

llvm::Value* Builder::slotWith(llvm::Value* value) {
  llvm::Value* address = slot(value->getType());
  store(address, value);
  return address;
}

llvm::Value* Builder::record(const Values& fields) {
  std::vector<llvm::Type*> fieldTypes;
  for (const llvm::Value* each : fields) fieldTypes.push_back(each->getType());
  llvm::Value* result = llvm::Constant::getNullValue(llvm::StructType::get(module.context(), fieldTypes));
  for (unsigned i = 0; i < fields.size(); ++i) result = ir.CreateInsertValue(result, fields[i], i);
  return result;
}

llvm::Value* Builder::textBetween(llvm::Value* begin, llvm::Value* end) {
  return record({begin, ir.CreateSub(ir.CreatePtrToInt(end, module.word()), ir.CreatePtrToInt(begin, module.word()))});
}

void Builder::ifThen(llvm::Value* condition, Action then) {
  llvm::BasicBlock* taken = label("then");
  llvm::BasicBlock* after = label("after");
  ir.CreateCondBr(condition, taken, after);
  ir.SetInsertPoint(taken);
  then();
  land(after);
}

void Builder::ifRarely(llvm::Value* condition, Action then) {
  llvm::BasicBlock* before = ir.GetInsertBlock();
  ifThen(condition, then);
  before->getTerminator()->setMetadata(llvm::LLVMContext::MD_prof,
                                       llvm::MDBuilder(module.context()).createUnlikelyBranchWeights());
}

void Builder::ifElse(llvm::Value* condition, Action then, Action otherwise) {
  llvm::BasicBlock* taken = label("then");
  llvm::BasicBlock* notTaken = label("else");
  llvm::BasicBlock* after = label("after");
  ir.CreateCondBr(condition, taken, notTaken);
  ir.SetInsertPoint(taken);
  then();
  ir.CreateBr(after);
  ir.SetInsertPoint(notTaken);
  otherwise();
  land(after);
}

llvm::Value* Builder::choose(llvm::Value* condition, Expression then, Expression otherwise) {
  std::vector<std::pair<llvm::Value*, llvm::BasicBlock*>> results;
  const auto branch = [&](Expression expression) {
    llvm::Value* value = expression();
    results.emplace_back(value, ir.GetInsertBlock());
  };
  ifElse(condition, [&] { branch(then); }, [&] { branch(otherwise); });
  llvm::PHINode* chosen = ir.CreatePHI(results.front().first->getType(), 2);
  for (const auto& [value, from] : results) chosen->addIncoming(value, from);
  return chosen;
}

llvm::Value* Builder::pick(llvm::Value* condition, llvm::Value* then, llvm::Value* otherwise) {
  llvm::SelectInst* picked = ir.Insert(llvm::SelectInst::Create(condition, then, otherwise));
  picked->setMetadata(llvm::LLVMContext::MD_unpredictable, llvm::MDBuilder(module.context()).createUnpredictable());
  return picked;
}

void Builder::loopWhile(Expression condition, Action body) {
  llvm::BasicBlock* head = label("loop");
  land(head);
  ifThen(condition(), [&] {
    body();
    jump(head);
  });
}

void Builder::forRange(llvm::Value* begin, llvm::Value* end, llvm::function_ref<void(llvm::Value*)> body) {
  llvm::Value* next = slotWith(begin);
  loopWhile([&] { return ir.CreateICmpSLT(loadWord(next), end); },
            [&] {
              llvm::Value* index = loadWord(next);
              body(index);
              store(next, ir.CreateNSWAdd(index, integer(1)));
            });
}

llvm::BasicBlock* Builder::label(const char* name) {
  return llvm::BasicBlock::Create(module.context(), name, function_);
}

void Builder::land(llvm::BasicBlock* target) {
  ir.CreateBr(target);
  target->moveAfter(ir.GetInsertBlock());
  ir.SetInsertPoint(target);
}

void Builder::jump(llvm::BasicBlock* target) {
  ir.CreateBr(target);
  ir.SetInsertPoint(label("dead"));
}

void Builder::unreachable() {
  ir.CreateUnreachable();
  ir.SetInsertPoint(label("dead"));
}

llvm::Value* Builder::localCopy(llvm::Value* address, std::size_t bytes) {
  llvm::Value* copy = slotOfBytes(bytes);
  ir.CreateMemCpy(copy, llvm::Align(alignof(std::int64_t)), address, llvm::Align(alignof(std::int64_t)), bytes);
  return copy;
}

}  // namespace millrace::codegen
