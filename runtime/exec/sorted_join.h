// The steps of a join whose right side is too large for a table. Both sides are marked, and sorted together by key, the
// right side first. Their pairs are then sorted back into the order that probing a table gives. They throw JobError.
#pragma once

#include <functional>
#include <span>

#include "runtime/exec/stage_runner.h"
#include "runtime/join/join.h"
#include "runtime/spill/spilling_shuffle.h"

namespace millrace::rt {

using TakePiece = std::function<void(Piece)>;

void markRightSide(std::span<const Piece> right, Workers& workers, Progress progress, const TakePiece& take);
/// On a worker, after each morsel of the left side: marks the records that it wrote.
void markLeftSide(Task& task);
/// Unless the left side is whole, right records without a match are left out.
void pairUp(SpillingShuffle& sides, JoinKind kind, bool isLeftWhole, Workers& workers, const TakePiece& take);
/// The sources give JoinedViews. `right` is null for a left record with no match, and in a Semi or Anti join.
void sortPairs(SpillingShuffle& pairs, const SpillingShuffle::Consume& consume);

}  // namespace millrace::rt
