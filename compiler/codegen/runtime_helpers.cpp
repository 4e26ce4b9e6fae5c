#include "compiler/codegen/runtime_helpers.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

#include <cassert>
#include <stdexcept>
#include <utility>

#include "compiler/embedded/embedded.h"

namespace millrace::codegen {
namespace {

/// Leaves the choice of instructions to the back end. It also lets helpers be inlined into functions that name none.
void forgetProcessor(llvm::Function& function) {
  for (const char* attribute : {"target-cpu", "target-features", "tune-cpu"}) function.removeFnAttr(attribute);
  // A vector of 64 bytes is then split on those processors that 512-bit instructions slow down.
  function.addFnAttr("min-legal-vector-width", "0");
}

void internalize(llvm::Module& module, const llvm::StringSet<>& linkedNames) {
  for (llvm::GlobalObject& global : module.global_objects()) {
    if (global.isDeclarationForLinker() || global.hasAppendingLinkage()) continue;
    if (!linkedNames.contains(global.getName())) continue;
    global.setLinkage(llvm::GlobalValue::InternalLinkage);
    global.setComdat(nullptr);
  }
}

}  // namespace

RuntimeHelpers::RuntimeHelpers(llvm::LLVMContext& context)
    : helpers_(llvm::cantFail(llvm::getLazyBitcodeModule({embedded::runtimeBitcode(), "runtime helpers"}, context))) {
  assert(helpers_->getNamedGlobal("llvm.global_ctors") == nullptr && "a helper's header runs code at start-up");
}

RuntimeHelpers::~RuntimeHelpers() = default;

std::unique_ptr<llvm::Module> RuntimeHelpers::newModule(std::string_view name) const {
  auto module = std::make_unique<llvm::Module>(name, helpers_->getContext());
  module->setTargetTriple(helpers_->getTargetTriple());
  module->setDataLayout(helpers_->getDataLayout());
  return module;
}

llvm::Function* RuntimeHelpers::declare(llvm::Module& module, std::string_view name) const {
  const llvm::Function* prototype = helpers_->getFunction(name);
  if (prototype == nullptr) return nullptr;
  if (llvm::Function* declared = module.getFunction(name)) return declared;
  auto* function = llvm::Function::Create(prototype->getFunctionType(), llvm::Function::ExternalLinkage, name, module);
  function->setAttributes(prototype->getAttributes());
  return function;
}

void RuntimeHelpers::linkInto(llvm::Module& module) {
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (function.isDeclaration() && function.use_empty()) function.eraseFromParent();
  }
  if (llvm::Linker::linkModules(module, std::move(helpers_), llvm::Linker::LinkOnlyNeeded, internalize)) {
    throw std::logic_error("the runtime's helpers do not link with the generated code");
  }
  for (llvm::Function& function : module) forgetProcessor(function);
}

}  // namespace millrace::codegen
