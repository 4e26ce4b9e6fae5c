// Top-level code that has tables computed, and reads what they hold.

#include <algorithm>
#include <array>

#include "compiler/codegen/containers.h"
#include "compiler/codegen/sources.h"
#include "compiler/codegen/stage_emitter.h"
#include "compiler/codegen/tree_emitter.h"
#include "compiler/tree/inspect.h"
#include "runtime/abi/source.h"

namespace millrace::codegen {

using namespace tree;

namespace {

/// A function that runs the stage, after those that it needs.
llvm::Function* runnerOf(ModuleBuilder& module, const plan::Stage& stage) {
  llvm::Function* runner =
      module.defineOnce("run", &stage, nullptr, {}, [&](Builder& b, const Values&) -> llvm::Value* {
        const std::vector<const Variable*> shared = globalsReadBy(stage);
        const auto setAllFrozen = [&](bool frozen) {
          for (const Variable* each : shared)
            setFrozen(b, b.load(each->type, module.global(*each)), each->type, b.ir.getInt1(frozen));
        };
        const auto* kept = std::get_if<const plan::Kept*>(&stage.destination);
        llvm::Value* isFilled =
            kept == nullptr ? b.ir.getFalse() : b.call("rt_has_kept_rows", {b.task, b.integer((*kept)->table->id)});
        b.ifThen(b.ir.CreateNot(isFilled), [&] {
          for (const plan::Stage* need : stage.needs) b.call(runnerOf(module, *need), {});
          setAllFrozen(true);
          b.call("rt_run_stage", {b.task, describeStage(module, stage)});
          setAllFrozen(false);
          b.call("rt_end_stage", {b.task});
        });
        return nullptr;
      });
  markRarelyRun(runner);
  return runner;
}

}  // namespace

TreeEmitter::Value TreeEmitter::emit(const Define& /*define*/, const Node& node) {
  inScope([&] {
    for (const Node* statement : node.operands) drop(emit(*statement));
  });
  return nothing(node);
}

TreeEmitter::Value TreeEmitter::emit(const IsRescanned& test, const Node& node) {
  return owned(b_.ir.getInt1(around_.schedule->rescanned.contains(test.table)), node);
}

TreeEmitter::Value TreeEmitter::emit(const Run& run, const Node& node) {
  b_.call(runnerOf(b_.module, *around_.schedule->lastStages.at(run.sink)), {});
  return nothing(node);
}

// It is a function of its own because top-level code is seldom optimised, and this loop may be long.
TreeEmitter::Value TreeEmitter::emit(const Gather& gather, const Node& node) {
  llvm::Function* loop = b_.module.define("gather", b_.module.pointer(), {}, [&](Builder& b, const Values&) {
    return TreeEmitter(b, {}).fill(gather, node);
  });
  loop->addFnAttr(llvm::Attribute::NoInline);
  const auto* reduce = std::get_if<plan::Reduce>(&gather.sink->input->step);
  if (reduce != nullptr && reduce->isTotal) markRarelyRun(loop);
  return owned(b_.call(loop, {}), node);
}

// The container's strings are borrowed from the records, which then stay to the end of the job. Where that would waste
// memory, because most rows were repeats, a loop comes back here or this is the prompt, or where they are paged and so
// slow to reach, the container is copied and the records go.
llvm::Value* TreeEmitter::fill(const Gather& gather, const Node& node) {
  const Type type = gather.variable->type;
  const RowRecords records(type, plan::Columns(type->parts.size(), true));
  llvm::Value* id = b_.integer(gather.sink->id);
  mayAllocate(node);
  llvm::Value* rowCount = b_.call("rt_kept_row_count", {b_.task, id});
  llvm::Value* container = b_.slotWith(b_.module.zero(node.type));
  Scout scout(b_);
  constexpr std::array<std::size_t, 1> kKey{0};
  if (node.type->is(Kind::List)) {
    b_.call("rt_list_reserve", {b_.task, container, entryType(b_.module, node.type), rowCount});
  } else {
    b_.store(container, b_.call("rt_dict_with_room", {b_.task, entryType(b_.module, node.type), rowCount}));
    scout.addContainer(b_.loadPointer(container), node.type, kKey);
  }

  llvm::Value* piece = b_.slotOfBytes(sizeof(rt::RecordsView));
  llvm::Value* number = b_.slotWith(b_.integer(0));
  const auto add = [&](llvm::Value* record) {
    const Row row(b_, type);
    const std::vector<Owner> fields = records.read(b_, record, row);
    addresses_[gather.variable] = row.address();
    addEntry(b_, container, node.type, take(*node.operands[0]));
    releaseAll(b_, fields);
  };
  b_.loopWhile([&] { return b_.call("rt_kept_piece", {b_.task, id, b_.loadWord(number), piece}); },
               [&] {
                 scout.forEachRecord(piece, records, add);
                 b_.addTo(number, b_.integer(1));
               });

  const bool borrows = node.type->contains(Kind::String);
  llvm::Value* isSparse =
      b_.ir.CreateICmpSLT(b_.ir.CreateShl(sizeOf(b_, b_.loadPointer(container), node.type), 1), rowCount);
  llvm::Value* isCopied = borrows && (gather.sink->loopDepth != 0 || b_.module.style().isEntry)
                              ? b_.ir.getTrue()
                              : b_.ir.CreateOr(isSparse, b_.call("rt_are_rows_paged", {b_.task, id}));
  b_.ifThen(isCopied, [&] { replace(b_, container, detach(b_, b_.loadPointer(container), node.type), node.type); });
  b_.ifThen(borrows ? isCopied : b_.ir.getTrue(), [&] { b_.call("rt_forget_rows", {b_.task, id}); });
  return b_.loadPointer(container);
}

}  // namespace millrace::codegen
