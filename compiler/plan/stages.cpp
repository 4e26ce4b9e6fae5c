#include "compiler/plan/stages.h"

namespace millrace::plan {

std::vector<tree::Function*> blocksOf(const Stage& stage) {
  std::vector<tree::Function*> blocks;
  if (const auto* source = std::get_if<const Shuffle*>(&stage.source)) {
    const Shuffle& shuffle = **source;
    blocks.push_back(shuffle.fold ? shuffle.fold->finish : shuffle.step().reducer);
    if (shuffle.trial != nullptr) blocks.push_back(shuffle.trial);
  }
  for (const Table* table : stage.mappers) blocks.push_back(std::get<Map>(table->step).mapper);
  if (const auto* destination = std::get_if<const Shuffle*>(&stage.destination)) {
    if (const std::optional<Fold>& fold = (*destination)->fold) blocks.push_back(fold->update);
  }
  return blocks;
}

}  // namespace millrace::plan
