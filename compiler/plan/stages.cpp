#include "compiler/plan/stages.h"

#include <algorithm>

#include "compiler/tree/inspect.h"

namespace millrace::plan {

void forEachFlow(const Flow& flow, const std::function<void(const Flow&)>& visit) {
  for (const Flow& input : flow.inputs) forEachFlow(input, visit);
  visit(flow);
}

tree::Function* blockOf(const Table& table) {
  if (const auto* map = std::get_if<Map>(&table.step)) return map->mapper;
  if (const auto* sieve = std::get_if<Sieve>(&table.step)) return sieve->test;
  const auto* reduce = std::get_if<Reduce>(&table.step);
  return reduce == nullptr ? nullptr : reduce->reducer;
}

std::vector<tree::Function*> blocksOf(const Stage& stage) {
  std::vector<tree::Function*> blocks;
  forEachFlow(stage.flow, [&](const Flow& flow) {
    std::visit(tree::Overloaded{
                   [&](const Shuffle* shuffle) {
                     blocks.push_back(shuffle->fold ? shuffle->fold->finish : shuffle->step().reducer);
                     blocks.push_back(shuffle->trial);
                   },
                   [&](const Scan& scan) {
                     blocks.insert(blocks.end(), {scan.sieve == nullptr ? nullptr : blockOf(*scan.sieve), scan.mayMatch,
                                                  scan.giveConditions});
                   },
                   [&](const Table* table) { blocks.push_back(blockOf(*table)); },
                   [](const auto*) {},
               },
               flow.step);
  });
  if (const auto* destination = std::get_if<const Shuffle*>(&stage.destination)) {
    if (const std::optional<Fold>& fold = (*destination)->fold) blocks.push_back(fold->update);
  }
  std::erase(blocks, nullptr);
  return blocks;
}

void walkStage(const Stage& stage, const std::function<void(tree::Node&)>& visit) {
  for (const tree::Function* block : blocksOf(stage)) tree::walkThroughCalls(block->body, visit);
}

std::vector<const tree::Variable*> globalsReadBy(const Stage& stage) {
  std::vector<const tree::Variable*> globals;
  const auto add = [&](const tree::Variable* variable) {
    if (variable != nullptr && variable->storage == tree::Storage::Global && !std::ranges::contains(globals, variable))
      globals.push_back(variable);
  };
  forEachFlow(stage.flow, [&](const Flow& flow) {
    const auto* scan = std::get_if<Scan>(&flow.step);
    if (const auto* rows = scan == nullptr ? nullptr : std::get_if<ListRows>(&scan->table->step)) add(rows->list);
  });
  walkStage(stage,
            [&](const tree::Node& node) { add(node.is<tree::Read>() ? node.as<tree::Read>()->variable : nullptr); });
  if (const auto* sink = std::get_if<const Sink*>(&stage.destination)) {
    for (const auto& [field, open] : (*sink)->open) {
      add(open.names);
      add(open.fill);
    }
  }
  return globals;
}

}  // namespace millrace::plan
