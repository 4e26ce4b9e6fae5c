#include "compiler/plan/stages.h"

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

}  // namespace millrace::plan
