#pragma once

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace millrace::codegen {

/// A script as unoptimised LLVM IR that names no processor. It exports rt::kProgramSymbol alone.
class Unit {
 public:
  Unit(std::unique_ptr<llvm::LLVMContext> ownedContext, std::unique_ptr<llvm::Module> ownedModule);
  Unit(Unit&&) noexcept;
  Unit& operator=(Unit&&) = delete;
  ~Unit();

  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;
  /// As in its Style.
  bool isQuick = false;
};

}  // namespace millrace::codegen
