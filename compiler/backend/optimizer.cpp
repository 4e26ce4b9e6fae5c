#include "compiler/backend/optimizer.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Target/TargetMachine.h>

#include <optional>
#include <stdexcept>
#include <string>

namespace millrace::backend {
namespace {

// The pipelines are in the syntax of `opt -passes=`.

/// For quick code: just enough to take apart the structs, each of which would send its block the slow way.
constexpr const char* kQuick = "function(sroa,instsimplify,simplifycfg)";

/// For all other code: a few linear passes, which remove more work from later ones than they cost.
constexpr const char* kTidy = "always-inline,globaldce,function(lower-expect,sroa,early-cse,simplifycfg)";

/// For hot code: the passes of O2 that pay on generated loops. O2 itself repeats most of them to peel the layers off
/// C++, which has already been done to the helpers.
constexpr const char* kOptimize =
    "inferattrs,ipsccp,globalopt,"
    // This makes direct calls of the callbacks that helpers were given, in time for the inliner.
    "function(instcombine<no-verify-fixpoint>,simplifycfg),"
    "require<profile-summary>,"
    "cgscc(inline,function-attrs,argpromotion,function("
    "  sroa,early-cse<memssa>,jump-threading,correlated-propagation,simplifycfg,instcombine<no-verify-fixpoint>,"
    "  reassociate,constraint-elimination,"
    "  loop-mssa(loop-rotate,licm,simple-loop-unswitch),"
    "  loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),"
    "  sroa,gvn,sccp,instcombine<no-verify-fixpoint>,jump-threading,memcpyopt,dse,adce,simplifycfg"
    "),function-attrs),"
    "elim-avail-extern,globaldce,"
    "function("
    "  lower-constant-intrinsics,loop-mssa(licm),loop-vectorize,instcombine<no-verify-fixpoint>,loop-sink,"
    "  div-rem-pairs,simplifycfg<switch-range-to-icmp;switch-to-lookup;no-keep-loops;hoist-common-insts>"
    ")";

void verify(const llvm::Module& module) {
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  if (llvm::verifyModule(module, &stream)) throw std::logic_error("the generated code is malformed: " + faults);
}

/// `optnone` makes passes skip a function, and selects its instructions several times faster.
void stopOptimizingColdFunctions(llvm::Module& module) {
  using llvm::Attribute;
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || !function.hasFnAttribute(Attribute::Cold) || !function.hasOptSize()) continue;
    for (const auto conflict : {Attribute::OptimizeForSize, Attribute::MinSize, Attribute::AlwaysInline}) {
      function.removeFnAttr(conflict);
    }
    function.addFnAttr(Attribute::OptimizeNone);
    function.addFnAttr(Attribute::NoInline);
  }
}

/// Selecting and scheduling a block's instructions takes time that grows as the square of their number.
void splitLongBlocks(llvm::Module& module) {
  constexpr int kLongest = 128;
  for (llvm::Function& function : module) {
    for (llvm::BasicBlock& block : function) {
      const auto rest = llvm::make_range(block.getFirstNonPHIOrDbgOrAlloca(), block.end());
      if (llvm::hasNItemsOrMore(rest, 2 * kLongest)) block.splitBasicBlock(std::next(rest.begin(), kLongest));
    }
  }
}

void runPasses(llvm::Module& module, llvm::TargetMachine& machine, std::string pipeline) {
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::OptNoneInstrumentation skipOptNone(/*DebugLogging=*/false);
  skipOptNone.registerCallbacks(callbacks);
  llvm::PassBuilder builder(&machine, llvm::PipelineTuningOptions(), std::nullopt, &callbacks);

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);

  std::erase(pipeline, ' ');
  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

}  // namespace

void optimize(llvm::Module& module, llvm::TargetMachine& machine) {
  if (machine.getOptLevel() == llvm::CodeGenOptLevel::None) {
    runPasses(module, machine, kQuick);
    splitLongBlocks(module);
    return;
  }
  verify(module);
  runPasses(module, machine, kTidy);
  stopOptimizingColdFunctions(module);
  runPasses(module, machine, kOptimize);
}

void addSanitizerChecks(llvm::Module& module, llvm::TargetMachine& machine) {
  for (llvm::Function& function : module) function.addFnAttr(llvm::Attribute::SanitizeAddress);
  runPasses(module, machine, "asan");
  // These announce the globals, by symbols that only a real linker defines.
  for (const char* list : {"llvm.global_ctors", "llvm.global_dtors", "llvm.used"}) {
    if (llvm::GlobalVariable* global = module.getNamedGlobal(list)) global->eraseFromParent();
  }
  runPasses(module, machine, "globaldce");
}

}  // namespace millrace::backend
