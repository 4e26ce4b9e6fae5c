#include "compiler/codegen/portable_stages.h"

#include <algorithm>
#include <set>

#include "compiler/codegen/fold_emitter.h"
#include "compiler/codegen/row_records.h"
#include "compiler/codegen/stage_emitter.h"
#include "compiler/tree/inspect.h"
#include "runtime/abi/program.h"

namespace millrace::codegen {

using namespace tree;

namespace {

const plan::Shuffle* foldingShuffleOf(const plan::Stage& stage) {
  const auto* shuffle = std::get_if<const plan::Shuffle*>(&stage.destination);
  return shuffle != nullptr && (*shuffle)->fold ? *shuffle : nullptr;
}

bool usesPositions(const plan::Stage& stage) {
  const auto* sorting = std::get_if<const plan::Sorting*>(&stage.destination);
  const plan::Shuffle* shuffle = foldingShuffleOf(stage);
  bool uses =
      (sorting != nullptr && (*sorting)->limitId) ||
      (shuffle != nullptr && std::ranges::any_of(shuffle->fold.value().accumulators, &Accumulator::dependsOnOrder));
  walkStage(stage, [&](const Node& node) { uses = uses || symbolOf(node) == "rt_next_position"; });
  return uses;
}

llvm::Function* rarelyRun(llvm::Function* function) {
  markRarelyRun(function);
  return function;
}

llvm::Function* defineSave(ModuleBuilder& module, const std::vector<const Variable*>& globals) {
  return rarelyRun(module.define("save_globals", nullptr, {}, [&](Builder& b, const Values&) {
    const auto valueOf = [&](const Variable* global) { return b.load(global->type, module.global(*global)); };
    llvm::Value* bound = b.integer(0);
    for (const Variable* each : globals)
      bound = b.ir.CreateAdd(bound, encodedBound(b, valueOf(each), each->type, Encoding::Payload));
    writeRecord(
        b, bound, [](const Cursor&) {},
        [&](const Cursor& cursor) {
          for (const Variable* each : globals) cursor.encode(valueOf(each), each->type, Encoding::Payload);
        });
    return nullptr;
  }));
}

/// A function's address means nothing to another process, which has to find it again.
void findForeignFunctions(Builder& b, const Program& program, const plan::Stage& stage) {
  std::set<const Variable*> addresses;
  walkStage(stage, [&](const Node& node) {
    if (node.is<Foreign>()) addresses.insert(node.as<Foreign>()->address);
  });
  if (addresses.empty()) return;
  walk(program.main->body, [&](const Node& node) {
    if (!node.is<Let>() || !addresses.contains(node.as<Let>()->variable)) return;
    const auto argument = [&](std::size_t i) {
      return b.module.string(*constantIn<std::string>(node.operands[0]->operands[i]));
    };
    b.store(b.module.global(*node.as<Let>()->variable),
            b.call("rt_find_function",
                   {b.task, llvm::Constant::getNullValue(b.module.pointer()), argument(0), argument(1)}));
  });
}

llvm::Function* defineLoad(ModuleBuilder& module, const Program& program, const plan::Stage& stage,
                           const std::vector<const Variable*>& globals) {
  return rarelyRun(module.define("load_globals", nullptr, {module.pointer()}, [&](Builder& b, const Values& record) {
    const Cursor cursor(b, b.call("rt_record_payload", {record[0]}));
    for (const Variable* each : globals) {
      llvm::Value* value = cursor.decode(each->type, Encoding::Payload);
      setFrozen(b, value, each->type, b.ir.getTrue());
      b.store(module.global(*each), value);
    }
    findForeignFunctions(b, program, stage);
    return nullptr;
  }));
}

llvm::Function* defineCombine(ModuleBuilder& module, const plan::Stage& stage) {
  const plan::Shuffle* shuffle = foldingShuffleOf(stage);
  if (shuffle == nullptr) return nullptr;
  return rarelyRun(
      module.define("combine", nullptr, {module.pointer(), module.word()}, [&](Builder& b, const Values& group) {
        FoldEmitter(module, *shuffle, shuffle->fold.value()).combine(b, group[0], group[1]);
        return nullptr;
      }));
}

}  // namespace

llvm::Constant* describePortableStages(ModuleBuilder& module, const Program& program, const plan::Schedule& schedule) {
  std::vector<llvm::Constant*> described;
  for (const plan::Stage& stage : schedule.stages) {
    const std::vector<const Variable*> globals = globalsReadBy(stage);
    described.push_back(
        module.structure(sizeof(rt::PortableStage),
                         {{offsetof(rt::PortableStage, stage), describeStage(module, stage)},
                          {offsetof(rt::PortableStage, saveGlobals), defineSave(module, globals)},
                          {offsetof(rt::PortableStage, loadGlobals), defineLoad(module, program, stage, globals)},
                          {offsetof(rt::PortableStage, usesPositions), module.integer(usesPositions(stage) ? 1 : 0)},
                          {offsetof(rt::PortableStage, combine), defineCombine(module, stage)}}));
  }
  return module.array(described);
}

}  // namespace millrace::codegen
