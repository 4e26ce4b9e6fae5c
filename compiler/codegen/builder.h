#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "compiler/codegen/module_builder.h"

namespace millrace::codegen {

/// Writes one function. Only this class knows about blocks and phis, so emitters read like the code that they make.
class Builder {
 public:
  using Action = llvm::function_ref<void()>;
  using Expression = llvm::function_ref<llvm::Value*()>;

  Builder(ModuleBuilder& owner, llvm::Function* function);

  ModuleBuilder& module;
  llvm::IRBuilder<> ir;
  llvm::Value* task;

  [[nodiscard]] llvm::Constant* integer(std::int64_t value) const { return module.integer(value); }

  /// The code from here on comes from this place in the script.
  void locate(Span span) { ir.SetCurrentDebugLocation(module.locate(*function_, span)); }

  /// Calls the runtime. The task is passed only if it is among `arguments`.
  llvm::Value* call(std::string_view helper, const Values& arguments);
  /// Calls generated code, passing the task first.
  llvm::Value* call(llvm::Function* function, Values arguments);
  /// Calls a runtime function that does not return.
  void raise(std::string_view helper, const Values& arguments);

  /// A variable of the function.
  [[nodiscard]] llvm::Value* slot(llvm::Type* type);
  [[nodiscard]] llvm::Value* slotWith(llvm::Value* value);
  /// For one of the runtime's structs, which are made of words.
  [[nodiscard]] llvm::Value* slotOfBytes(std::size_t bytes) {
    return slot(llvm::ArrayType::get(module.word(), bytes / sizeof(std::int64_t)));
  }
  /// A copy of a struct on the stack, whose members can stay in registers since nothing else can change them.
  [[nodiscard]] llvm::Value* localCopy(llvm::Value* address, std::size_t bytes);
  [[nodiscard]] llvm::Value* load(Type type, llvm::Value* address) {
    return ir.CreateLoad(module.typeOf(type), address);
  }
  [[nodiscard]] llvm::Value* loadWord(llvm::Value* address) { return ir.CreateLoad(module.word(), address); }
  [[nodiscard]] llvm::Value* loadPointer(llvm::Value* address) { return ir.CreateLoad(module.pointer(), address); }
  void store(llvm::Value* address, llvm::Value* value) { ir.CreateStore(value, address); }
  /// To the word at `address`.
  void addTo(llvm::Value* address, llvm::Value* amount) { store(address, ir.CreateAdd(loadWord(address), amount)); }
  [[nodiscard]] llvm::Value* offset(llvm::Value* address, std::size_t bytes) {
    return ir.CreateConstInBoundsGEP1_64(ir.getInt8Ty(), address, bytes);
  }

  [[nodiscard]] llvm::Value* field(llvm::Value* record, std::size_t index) {
    return ir.CreateExtractValue(record, static_cast<unsigned>(index));
  }
  [[nodiscard]] llvm::Value* record(const Values& fields);
  [[nodiscard]] llvm::Value* isPresent(llvm::Value* optional) { return field(optional, 0); }
  [[nodiscard]] llvm::Value* contents(llvm::Value* optional) { return field(optional, 1); }
  [[nodiscard]] llvm::Value* wrap(llvm::Value* value) { return record({ir.getTrue(), value}); }
  [[nodiscard]] llvm::Value* textSize(llvm::Value* text) { return ir.CreateAnd(field(text, 1), integer(0xFFFF'FFFF)); }
  /// A borrowed string.
  [[nodiscard]] llvm::Value* textBetween(llvm::Value* begin, llvm::Value* end);

  void ifThen(llvm::Value* condition, Action then);
  void ifRarely(llvm::Value* condition, Action then);
  void ifElse(llvm::Value* condition, Action then, Action otherwise);
  llvm::Value* choose(llvm::Value* condition, Expression then, Expression otherwise);
  /// One of two values that are both computed, for where a branch would often be mispredicted.
  llvm::Value* pick(llvm::Value* condition, llvm::Value* then, llvm::Value* otherwise);
  void loopWhile(Expression condition, Action body);
  void forRange(llvm::Value* begin, llvm::Value* end, llvm::function_ref<void(llvm::Value*)> body);

  /// A place to jump to, which `land` later puts into the code.
  [[nodiscard]] llvm::BasicBlock* label(const char* name);
  void land(llvm::BasicBlock* target);
  /// After either of these, code can still be emitted, but is never run.
  void jump(llvm::BasicBlock* target);
  void unreachable();

 private:
  llvm::Function* function_;
};

}  // namespace millrace::codegen
