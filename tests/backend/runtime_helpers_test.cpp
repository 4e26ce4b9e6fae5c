#include "compiler/codegen/runtime_helpers.h"

#include <gtest/gtest.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>

#include <string>
#include <tuple>
#include <vector>

#include "compiler/backend/backend.h"
#include "compiler/embedded/embedded.h"
#include "tests/backend/ir.h"

namespace millrace {
namespace {

TEST(RuntimeHelpers, DeclaresPrototypesWithTheirAbi) {
  llvm::LLVMContext context;
  const codegen::RuntimeHelpers helpers(context);
  const auto module = helpers.newModule("test");
  const llvm::Function* function = helpers.declare(*module, "rt_object_set_frozen");
  ASSERT_NE(function, nullptr);
  EXPECT_TRUE(function->isDeclaration());
  EXPECT_TRUE(function->hasRetAttribute(llvm::Attribute::ZExt));
  EXPECT_TRUE(function->hasParamAttribute(1, llvm::Attribute::ZExt));
  EXPECT_EQ(helpers.declare(*module, "rt_object_set_frozen"), function);
  EXPECT_NE(helpers.declare(*module, "rt_list_reallocate"), nullptr);
  EXPECT_EQ(helpers.declare(*module, "rt_no_such_helper"), nullptr);
}

TEST(RuntimeHelpers, LinksPrivateCopiesOfTheBodiesInUse) {
  const codegen::Unit unit = unitOf(R"(
    define internal void @script(ptr %task) {
      call void @rt_str_release(ptr %task, ptr null, i64 0)
      ret void
    })",
                                    {"rt_str_release", "rt_list_size"});
  EXPECT_EQ(unit.module->getFunction("rt_list_size"), nullptr);
  EXPECT_FALSE(unit.module->getFunction("rt_str_release")->isDeclaration());
  for (const llvm::Function& function : *unit.module) {
    EXPECT_TRUE(function.isDeclaration() || function.hasLocalLinkage()) << function.getName().str();
    EXPECT_FALSE(function.hasFnAttribute("target-features")) << function.getName().str();
  }
}

TEST(RuntimeHelpers, EveryHelperCompilesAndFindsWhatItCalls) {
  llvm::LLVMContext context;
  const auto bitcode = llvm::cantFail(llvm::getLazyBitcodeModule({embedded::runtimeBitcode(), "helpers"}, context));
  std::vector<std::string> names;
  std::string functions = "define internal void @script(ptr %task) { ret void }";
  for (const llvm::Function& function : *bitcode) {
    if (!function.getName().starts_with("rt_")) continue;
    names.push_back(function.getName().str());
    functions += " @uses." + names.back() + " = constant ptr @" + names.back();
  }
  ASSERT_FALSE(names.empty());
  EXPECT_NO_THROW(std::ignore = backend::loadProgram(unitOf(functions, names)));
}

}  // namespace
}  // namespace millrace
