#include "compiler/codegen/line_table.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <filesystem>

namespace millrace::codegen {

llvm::DIFile* LineTable::fileOf(const SourceFile& source) {
  llvm::DIFile*& file = files_[&source];
  if (file != nullptr) return file;
  std::error_code ignored;
  file = builder_.createFile(source.name(), std::filesystem::current_path(ignored).native());
  if (files_.size() == 1) {
    builder_.createCompileUnit(llvm::dwarf::DW_LANG_C, file, "mrc", /*isOptimized=*/true, "", 0);
    module_.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  }
  return file;
}

llvm::DISubprogram* LineTable::describe(llvm::Function& function, llvm::DIFile* file, unsigned line) {
  if (function.getSubprogram() == nullptr) {
    function.setSubprogram(builder_.createFunction(file, function.getName(), "", file, line,
                                                   builder_.createSubroutineType(builder_.getOrCreateTypeArray({})),
                                                   line, llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition));
  }
  return function.getSubprogram();
}

llvm::DebugLoc LineTable::locate(llvm::Function& function, Span span) {
  llvm::DIFile* file = fileOf(*span.file);
  const unsigned line = span.file->positionOf(span.begin).line;
  llvm::DIScope* scope = describe(function, file, line);
  if (scope->getFile() != file) scope = builder_.createLexicalBlockFile(scope, file);
  return llvm::DILocation::get(module_.getContext(), line, 0, scope);
}

// Inlining keeps a callee's lines only in a caller that has some itself.
void LineTable::describeCallersOf(llvm::Function& function) {
  for (llvm::User* user : function.users()) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call == nullptr || call->getFunction()->getSubprogram() != nullptr) continue;
    describe(*call->getFunction(), function.getSubprogram()->getFile(), function.getSubprogram()->getLine());
    describeCallersOf(*call->getFunction());
  }
}

void LineTable::finish() {
  for (llvm::Function& function : module_) {
    if (function.getSubprogram() != nullptr) describeCallersOf(function);
  }
  for (llvm::Function& function : module_) {
    llvm::DISubprogram* scope = function.getSubprogram();
    if (scope == nullptr) continue;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (!instruction.getDebugLoc())
        instruction.setDebugLoc(llvm::DILocation::get(module_.getContext(), scope->getLine(), 0, scope));
    }
  }
  builder_.finalize();
}

}  // namespace millrace::codegen
