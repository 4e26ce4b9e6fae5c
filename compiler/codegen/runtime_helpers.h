#pragma once

#include <memory>
#include <string_view>

namespace llvm {
class Function;
class LLVMContext;
class Module;
}  // namespace llvm

namespace millrace::codegen {

/// The runtime's `rt_…` functions, as the C++ compiler saw them. It serves one module, and must die before the context.
class RuntimeHelpers {
 public:
  explicit RuntimeHelpers(llvm::LLVMContext& context);
  RuntimeHelpers(const RuntimeHelpers&) = delete;
  RuntimeHelpers& operator=(const RuntimeHelpers&) = delete;
  ~RuntimeHelpers();

  /// An empty module with the runtime's triple and data layout.
  [[nodiscard]] std::unique_ptr<llvm::Module> newModule(std::string_view name) const;

  /// The helper's declaration in `module`, with its prototype's type and attributes. Null if there is no such helper.
  [[nodiscard]] llvm::Function* declare(llvm::Module& module, std::string_view name) const;

  /// Gives `module` private copies of the inline helpers that it uses, fit for any processor.
  /// Call it once, last: it replaces the functions that `declare` returned.
  void linkInto(llvm::Module& module);

 private:
  /// A body is read from the bitcode only when it is linked.
  std::unique_ptr<llvm::Module> helpers_;
};

}  // namespace millrace::codegen
