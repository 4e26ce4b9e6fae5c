#include "tests/backend/ir.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBufferRef.h>
#include <llvm/Support/SourceMgr.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "compiler/codegen/runtime_helpers.h"

namespace millrace {

codegen::Unit unitOf(std::string_view functions, const std::vector<std::string>& helpers) {
  const std::string text = std::string(functions) + R"(
    declare i32 @puts(ptr)
    @hello = private constant [6 x i8] c"hello\00"
    @site = private constant [14 x i8] c" --> job.mr:1\00"
    @millrace_program = constant {ptr, ptr, i64, ptr} {ptr @hello, ptr null, i64 0, ptr @script}
  )";
  auto context = std::make_unique<llvm::LLVMContext>();
  codegen::RuntimeHelpers runtime(*context);
  auto module = runtime.newModule("test");
  for (const std::string& name : helpers) {
    if (runtime.declare(*module, name) == nullptr) throw std::invalid_argument("no helper " + name);
  }
  llvm::SMDiagnostic fault;
  if (llvm::parseAssemblyInto({text, "test"}, module.get(), nullptr, fault)) {
    throw std::invalid_argument(fault.getMessage().str());
  }
  runtime.linkInto(*module);
  return {std::move(context), std::move(module)};
}

codegen::Unit failingUnit() {
  return unitOf(R"(
    define internal void @pick(ptr %task, i64 %index) noinline uwtable {
      %checked = call i64 @rt_check_index(ptr %task, ptr @site, i64 %index, i64 0)
      call i32 @puts(ptr @site)
      ret void
    }
    define internal void @script(ptr %task) cold optsize uwtable {
      %printed = call i32 @puts(ptr @hello)
      %index = sext i32 %printed to i64
      call void @pick(ptr %task, i64 %index)
      ret void
    })",
                {"rt_check_index"});
}

}  // namespace millrace
