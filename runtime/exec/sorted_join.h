#pragma once

#include <functional>
#include <span>
#include "runtime/exec/stage_runner.h"
#include "runtime/join/join.h"
#include "runtime/spill/spilling_shuffle.h"

namespace millrace::rt {

/// A join whose right side is too large for a table. Both sides are sorted together by key, and the pairs are sorted
/// back into the order that probing a table gives. Either sort may spill. Methods throw JobError.
class SortedJoin {
 public:
  SortedJoin(std::vector<Piece> right, JoinKind kind, Pager& pager, const std::string& tempDir);

  /// On a worker, after each morsel of the left side: turns the records that it wrote into those that addLeft() takes.
  static void markLeft(Task& task);
  void addLeft(Piece piece) { sides_.add(std::move(piece)); }
  /// The sources give JoinedViews. `right` is null for a left record with no match, and in a Semi or Anti join.
  /// Unless the left side is whole, right records without a match are left out.
  void pairUp(bool isLeftWhole, const SpillingShuffle::Consume& consume);

 private:
  JoinKind kind_;
  Workers workers_;
  SpillingShuffle sides_;
  SpillingShuffle pairs_;
};

}  // namespace millrace::rt
