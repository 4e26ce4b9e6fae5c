#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "runtime/spill/run.h"

namespace millrace::rt {

/// A place in the order of merged records, which is by key, then by run, and then as in the run.
struct Cut {
  static constexpr std::ptrdiff_t kNoRun = -1;
  static constexpr std::ptrdiff_t kEveryRun = std::numeric_limits<std::ptrdiff_t>::max();

  /// Lesser keys come before it, and so do those that start with this in runs up to `lastRun`.
  std::string prefix;
  std::ptrdiff_t lastRun = kEveryRun;

  [[nodiscard]] bool follows(std::string_view key, std::ptrdiff_t run) const {
    const int order = key.substr(0, prefix.size()).compare(prefix);
    return order < 0 || (order == 0 && run <= lastRun);
  }
};

/// Reads runs back in batches of ascending keys. A batch is not sorted, so no record meets a heap of runs: only the one
/// chunk of each run that straddles the batch's end is looked into. Methods work in parallel, and throw JobError.
class Merge {
 public:
  explicit Merge(std::vector<Run> runs) : runs_(std::move(runs)), loaded_(runs_.size()) {}

  /// Reads the next chunks. Gives how far every record has been read, or nothing if all have.
  std::optional<Cut> load();
  /// The records before `cut` that have been read and not yet taken. Those of equal keys are in order.
  [[nodiscard]] std::vector<Piece> takeBefore(const Cut& cut);

 private:
  struct Loaded {
    /// Its keys still bound those of the piece.
    Chunk chunk;
    Piece piece;
  };

  /// The one whose next chunk comes first.
  [[nodiscard]] std::optional<std::size_t> nextRun() const;

  std::vector<Run> runs_;
  std::vector<std::vector<Loaded>> loaded_;
};

/// Merges neighbours until a Merge can hold a chunk of each.
[[nodiscard]] std::vector<Run> makeFewer(std::vector<Run> runs, const std::string& tempDir);

}  // namespace millrace::rt
