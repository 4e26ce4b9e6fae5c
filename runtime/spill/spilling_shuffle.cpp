#include "runtime/spill/spilling_shuffle.h"

#include <utility>

#include "runtime/abi/values.h"
#include "runtime/memory/block.h"
#include "runtime/spill/budget.h"
#include "runtime/spill/huge_group.h"
#include "runtime/spill/merge.h"

namespace millrace::rt {

void SpillingShuffle::add(Piece piece) {
  heldBytes_ += piece.bytes.size();
  totalBytes_ += piece.bytes.size();
  if (!piece.block->isPooled()) pagedBytes_ += piece.bytes.size();
  held_.push_back(std::move(piece));
  if (heldBytes_ >= leastSpillBytes() && usesOver(kCollectingTenths, pagedBytes_)) spill();
}

void SpillingShuffle::spill() {
  if (heldBytes_ == 0) return;
  heldBytes_ = pagedBytes_ = 0;
  runs_.push_back(writer_.write(std::exchange(held_, {})));
}

std::vector<Run> SpillingShuffle::takeRuns() {
  spill();
  return makeFewer(std::exchange(runs_, {}), tempDir_);
}

void SpillingShuffle::sort(const Consume& consume) {
  if (runs_.empty()) {
    consume(*sortByRange(std::exchange(held_, {})));
    return;
  }
  Merge merge(takeRuns());
  for (bool hasMore = true; hasMore;) {
    const std::optional<Cut> cut = merge.load();
    hasMore = consume(*sortByRange(merge.takeBefore(cut.value_or(Cut())))) && cut;
  }
}

void SpillingShuffle::group(GroupKeySize groupKeySize, const Consume& consume) {
  if (runs_.empty()) {
    consume(*shuffleByRange(std::exchange(held_, {}), groupKeySize));
    return;
  }
  Merge merge(takeRuns());
  for (std::optional<Cut> cut = merge.load(); cut; cut = merge.load()) {
    std::string group = cut->prefix;
    if (groupKeySize != nullptr) group.resize(static_cast<std::size_t>(groupKeySize(PaddedText(group).str().data)));
    if (std::vector<Piece> whole = merge.takeBefore({.prefix = group, .lastRun = Cut::kNoRun}); !whole.empty()) {
      if (!consume(*shuffleByRange(std::move(whole), groupKeySize))) return;
      continue;
    }
    // A whole batch has not reached the end of this group.
    HugeGroup huge(pager_);
    for (; cut && cut->prefix.starts_with(group); cut = merge.load()) huge.add(merge.takeBefore(*cut));
    huge.add(merge.takeBefore({.prefix = group}));
    if (!consume(*huge.open())) return;
  }
  consume(*shuffleByRange(merge.takeBefore({}), groupKeySize));
}

}  // namespace millrace::rt
