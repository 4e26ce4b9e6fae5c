#pragma once

#include <llvm/IR/IRBuilder.h>

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/codegen/runtime_helpers.h"
#include "compiler/codegen/style.h"
#include "compiler/codegen/unit.h"
#include "compiler/tree/tree.h"

namespace millrace::codegen {

class Builder;
class LineTable;
using Values = std::vector<llvm::Value*>;

/// The module being generated: how types are laid out in it, its constants and its functions.
///
/// A string is {pointer, size and owner}, a decimal is {low, high}, an optional is {present, value}, a record is a
/// struct and a container is a pointer. An absent optional holds zeros, or an empty string.
class ModuleBuilder {
 public:
  /// Gets the arguments after the task, and gives the result, or null for none.
  using Body = std::function<llvm::Value*(Builder&, const Values&)>;
  /// A constant's member: its offset in the C++ struct, and its one word.
  using Member = std::pair<std::size_t, llvm::Constant*>;

  ModuleBuilder(std::string_view name, Style style);
  ModuleBuilder(const ModuleBuilder&) = delete;
  ModuleBuilder& operator=(const ModuleBuilder&) = delete;
  ~ModuleBuilder();
  /// Links the runtime's helpers in, unless it is quick.
  [[nodiscard]] Unit finish() &&;

  [[nodiscard]] const Style& style() const { return style_; }
  /// Nothing, unless the style has lines.
  [[nodiscard]] llvm::DebugLoc locate(llvm::Function& function, Span span);
  [[nodiscard]] llvm::LLVMContext& context() { return *context_; }
  [[nodiscard]] llvm::Function* helper(std::string_view name);

  [[nodiscard]] llvm::PointerType* pointer() { return llvm::PointerType::getUnqual(context()); }
  [[nodiscard]] llvm::IntegerType* word() { return llvm::Type::getInt64Ty(context()); }
  [[nodiscard]] llvm::Type* typeOf(Type type);
  [[nodiscard]] std::int64_t sizeOf(llvm::Type* type) {
    return static_cast<std::int64_t>(module_->getDataLayout().getTypeAllocSize(type));
  }

  [[nodiscard]] llvm::Constant* integer(std::int64_t value) { return llvm::ConstantInt::getSigned(word(), value); }
  [[nodiscard]] llvm::Constant* string(std::string_view text);
  /// Ends with a zero byte, and is padded as a string is.
  [[nodiscard]] llvm::Constant* characters(std::string_view text);
  /// Null, the empty string or container, or a record of such.
  [[nodiscard]] llvm::Constant* zero(Type type);
  /// The address of a constant.
  [[nodiscard]] llvm::GlobalVariable* constant(llvm::Constant* value);
  /// A C++ struct of `size` bytes. Members that are left out are zero.
  [[nodiscard]] llvm::Constant* structure(std::size_t size, const std::vector<Member>& members);
  [[nodiscard]] llvm::Constant* array(const std::vector<llvm::Constant*>& items);
  [[nodiscard]] llvm::Constant* global(const tree::Variable& variable);

  /// A function whose first parameter, before those given, is the task. A null `result` is void.
  [[nodiscard]] llvm::Function* declare(const std::string& name, llvm::Type* result,
                                        std::vector<llvm::Type*> parameters);
  llvm::Function* define(llvm::Function* function, const Body& body);
  llvm::Function* define(const std::string& name, llvm::Type* result, std::vector<llvm::Type*> parameters,
                         const Body& body);
  /// Defines it only the first time that it is asked for under this name and `subject`. Its body may ask for it.
  llvm::Function* defineOnce(const std::string& name, const void* subject, llvm::Type* result,
                             std::vector<llvm::Type*> parameters, const Body& body);
  /// A constant that is made only the first time that it is asked for.
  llvm::Constant* once(const std::string& name, const void* subject, const std::function<llvm::Constant*()>& make);

 private:
  Style style_;
  std::unique_ptr<llvm::LLVMContext> context_;
  std::unique_ptr<RuntimeHelpers> helpers_;
  std::unique_ptr<llvm::Module> module_;
  std::unique_ptr<LineTable> lines_;
  std::map<Type, llvm::Type*> types_;
  std::map<std::pair<std::string, const void*>, llvm::Constant*> made_;
};

/// For a function that runs a few times at most, and so is not worth optimising.
void markRarelyRun(llvm::Function* function);
/// In a long function, compiling each helper once is quicker than compiling a copy of it for every call.
void keepCallsIfLong(llvm::Function* function);

}  // namespace millrace::codegen
