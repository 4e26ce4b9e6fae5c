#pragma once

#include <llvm/IR/DIBuilder.h>

#include <map>

#include "compiler/diagnostics/source.h"

namespace millrace::codegen {

/// Debugging information that ties machine code to the lines of scripts. Library code has none of its own, so once it
/// is inlined, it counts as the line that calls it.
class LineTable {
 public:
  explicit LineTable(llvm::Module& module) : module_(module), builder_(module) {}

  [[nodiscard]] llvm::DebugLoc locate(llvm::Function& function, Span span);
  /// Gives a line to all the code that needs one and has none.
  void finish();

 private:
  llvm::DIFile* fileOf(const SourceFile& source);
  llvm::DISubprogram* describe(llvm::Function& function, llvm::DIFile* file, unsigned line);
  void describeCallersOf(llvm::Function& function);

  llvm::Module& module_;
  llvm::DIBuilder builder_;
  std::map<const SourceFile*, llvm::DIFile*> files_;
};

}  // namespace millrace::codegen
