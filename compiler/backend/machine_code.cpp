#include "compiler/backend/machine_code.h"

#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

#include <string>
#include <utility>

#include "compiler/backend/llvm_errors.h"
#include "compiler/backend/optimizer.h"
#include "runtime/memory/sanitizer.h"

namespace millrace::backend {
namespace {

std::unique_ptr<llvm::TargetMachine> createMachine(llvm::orc::JITTargetMachineBuilder builder) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  builder.setRelocationModel(llvm::Reloc::PIC_).setCodeModel(llvm::CodeModel::Small);
  // A fused multiply-add rounds once, and would make results depend on the processor.
  builder.getOptions().AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return orThrow(builder.createTargetMachine(), "cannot generate code for this processor");
}

}  // namespace

std::unique_ptr<llvm::TargetMachine> hostMachine(bool isQuick) {
  auto builder = orThrow(llvm::orc::JITTargetMachineBuilder::detectHost(), "cannot identify this processor");
  if (isQuick) builder.setCodeGenOptLevel(llvm::CodeGenOptLevel::None);
  return createMachine(std::move(builder));
}

std::unique_ptr<llvm::TargetMachine> portableMachine(std::string_view level) {
  llvm::orc::JITTargetMachineBuilder builder{llvm::Triple(llvm::sys::getProcessTriple())};
  builder.setCPU(std::string(level));
  return createMachine(std::move(builder));
}

std::unique_ptr<llvm::MemoryBuffer> compileToObject(llvm::Module& module, llvm::TargetMachine& machine) {
  optimize(module, machine);
  if (rt::kIsSanitized) addSanitizerChecks(module, machine);
  return orThrow(llvm::orc::SimpleCompiler(machine)(module), "cannot generate machine code");
}

}  // namespace millrace::backend
