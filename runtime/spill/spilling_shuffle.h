#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/shuffle/range_shuffle.h"
#include "runtime/spill/pager.h"
#include "runtime/spill/run.h"

namespace millrace::rt {

/// A shuffle's records, which go to disk as runs when memory gets short. One thread uses it at a time. Methods work in
/// parallel, and throw JobError.
class SpillingShuffle {
 public:
  SpillingShuffle(Pager& pager, std::string tempDir) : pager_(pager), tempDir_(std::move(tempDir)), writer_(tempDir_) {}

  /// In input order.
  void add(Piece piece);
  /// Frees the memory of those that it holds.
  void spill();
  [[nodiscard]] std::size_t totalBytes() const { return totalBytes_; }

  /// Runs a source's morsels, and gives false if no more are wanted.
  using Consume = std::function<bool(Source&)>;
  /// These use it up. The sources, taken together, give what shuffleByRange() or sortByRange() would.
  void group(GroupKeySize groupKeySize, const Consume& consume);
  void sort(const Consume& consume);

 private:
  [[nodiscard]] std::vector<Run> takeRuns();

  Pager& pager_;
  std::string tempDir_;
  RunWriter writer_;
  std::vector<Piece> held_;
  std::size_t heldBytes_ = 0;
  /// Of those, the ones that will take memory only when they are dealt.
  std::size_t pagedBytes_ = 0;
  std::size_t totalBytes_ = 0;
  std::vector<Run> runs_;
};

}  // namespace millrace::rt
