// Connects a stage that generated code describes to its sources and its destination. These throw JobError.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "runtime/abi/stage.h"
#include "runtime/exec/stage_runner.h"

namespace millrace::rt {

class Destination;

[[nodiscard]] inline std::span<const Feed> feedsOf(const Stage& stage) {
  return {stage.feeds, static_cast<std::size_t>(stage.feedCount)};
}

/// Those of the feeds `[begin, end)` that are not the left side of a sorted join among them, which runs that itself.
[[nodiscard]] std::vector<std::size_t> feedsToRun(const Stage& stage, std::size_t begin, std::size_t end,
                                                  const std::function<bool(std::size_t join)>& isSorted);

/// Prints, counts and rejects as a morsel of the feed `id` has.
void keepTraces(Job& job, std::int64_t id, MorselOutput& output);

void runWholeStage(Job& job, const Stage& stage);

/// A share of one feed's rows. The job holds just that share, and the right sides of the joins that are not sorted.
struct StagePart {
  std::size_t feed = 0;
  /// Of an Items feed, and of a Kept one.
  ItemsView items{};
  std::int64_t firstRow = 0;
  /// For groups: of all the shares together.
  std::optional<std::size_t> shuffledBytes;
  /// Its rows go no further than the left side of a sorted join.
  bool marksLeft = false;
  Progress progress;
  /// Gets all the rows or records that come out.
  Destination* destination = nullptr;
  /// If set, it stands in for keepTraces().
  std::function<void(MorselOutput&)> keepTraces;
};

/// It brings the part's progress up to date.
void runStagePart(Job& job, const Stage& stage, StagePart& part);

}  // namespace millrace::rt
