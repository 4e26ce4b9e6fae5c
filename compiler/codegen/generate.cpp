#include "compiler/codegen/generate.h"

#include "compiler/codegen/param_kind.h"
#include "compiler/codegen/portable_stages.h"
#include "compiler/codegen/tree_emitter.h"
#include "compiler/tree/inspect.h"
#include "runtime/abi/program.h"

namespace millrace::codegen {
namespace {

llvm::Constant* describeParams(ModuleBuilder& module, const std::vector<tree::Param>& params) {
  std::vector<llvm::Constant*> described;
  described.reserve(params.size());
  for (const tree::Param& param : params) {
    described.push_back(module.structure(
        sizeof(rt::Param),
        {{offsetof(rt::Param, name), module.characters(param.name)},
         {offsetof(rt::Param, help), module.characters(param.help)},
         {offsetof(rt::Param, defaultText), param.defaultText ? module.characters(*param.defaultText) : nullptr},
         {offsetof(rt::Param, kind), module.integer(static_cast<std::int64_t>(paramKindOf(param.type)))},
         {offsetof(rt::Param, scale), module.integer(param.type->scale)}}));
  }
  return module.array(described);
}

bool mayWriteFile(const tree::Node& node) {
  if (tree::symbolOf(node) != "rt_give_string") return false;
  const tree::Node& name = *node.operands[1];
  return name.equals({"rejects"}) || (name.equals({"path"}) && !node.operands[2]->equals({"-"}));
}

/// One that only hands over the strings of an option does not count.
bool isLoop(const tree::Node& node) {
  return node.is<tree::Loop>() || (node.is<tree::For>() && tree::symbolOf(*node.operands.back()) != "rt_give_string");
}

/// `main` works on globals of its own, which are stored only once nothing more can fail.
llvm::Function* defineEntry(ModuleBuilder& module, llvm::Function* main) {
  llvm::Function* entry = module.define("entry", nullptr, {}, [&](Builder& b, const Values&) -> llvm::Value* {
    const auto addressOf = [&](const Slot& slot) {
      return b.call("rt_slot",
                    {b.task, b.integer(slot.number), b.integer(module.sizeOf(module.typeOf(slot.variable->type)))});
    };
    for (const Slot& slot : module.style().slots) {
      if (!slot.isFilled) continue;
      llvm::Value* value = b.load(slot.variable->type, addressOf(slot));
      // With a second reference, a change makes a copy.
      b.store(module.global(*slot.variable), slot.variable->isMutable ? retain(b, value, slot.variable->type) : value);
    }
    llvm::cast<llvm::CallInst>(b.call(main, {}))->setIsNoInline();
    b.call("rt_commit_entry", {b.task});
    for (const Slot& slot : module.style().slots) {
      const tree::Variable& variable = *slot.variable;
      llvm::Value* value = b.load(variable.type, module.global(variable));
      if (!slot.isFilled) {
        b.store(addressOf(slot), value);
      } else if (variable.isMutable) {
        replace(b, addressOf(slot), value, variable.type);
      }
    }
    return nullptr;
  });
  markRarelyRun(entry);
  return entry;
}

}  // namespace

Unit generate(const tree::Program& program, const plan::Schedule& schedule, const Style& style) {
  const tree::Function& script = *program.main;
  const std::string& name = script.span.file->name();
  ModuleBuilder module(name, style);
  llvm::Function* main = module.define(
      "main", nullptr, {}, [&](Builder& b, const Values&) { return emitBody(b, script, {}, {.schedule = &schedule}); });
  if (tree::find(script.body, isLoop) == nullptr) markRarelyRun(main);
  if (style.isEntry) main = defineEntry(module, main);

  llvm::GlobalVariable* exported = module.constant(module.structure(
      sizeof(rt::Program),
      {{offsetof(rt::Program, scriptName), module.characters(name)},
       {offsetof(rt::Program, params), describeParams(module, program.params)},
       {offsetof(rt::Program, paramCount), module.integer(std::ssize(program.params))},
       {offsetof(rt::Program, main), main},
       {offsetof(rt::Program, fingerprint), module.integer(static_cast<std::int64_t>(style.fingerprint))},
       {offsetof(rt::Program, stages), style.isPortable ? describePortableStages(module, program, schedule) : nullptr},
       {offsetof(rt::Program, stageCount), module.integer(style.isPortable ? std::ssize(schedule.stages) : 0)},
       {offsetof(rt::Program, mayWriteFiles),
        module.integer(tree::find(script.body, mayWriteFile) != nullptr ? 1 : 0)}}));
  exported->setName(rt::kProgramSymbol);
  exported->setLinkage(llvm::GlobalValue::ExternalLinkage);
  exported->setDSOLocal(false);
  return std::move(module).finish();
}

}  // namespace millrace::codegen
