#include "compiler/codegen/unit.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <utility>

namespace millrace::codegen {

Unit::Unit(std::unique_ptr<llvm::LLVMContext> ownedContext, std::unique_ptr<llvm::Module> ownedModule)
    : context(std::move(ownedContext)), module(std::move(ownedModule)) {}

Unit::Unit(Unit&&) noexcept = default;
Unit::~Unit() = default;

}  // namespace millrace::codegen
