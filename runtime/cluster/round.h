#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "runtime/cluster/shares.h"
#include "runtime/cluster/spark_link.h"

namespace millrace::rt {

struct Job;

/// Some tasks that do the same work, with the outcome that doing their shares one after another would have.
///
/// A task cannot know where the one before it ends. So it guesses where its first record starts, counts lines from
/// there, and takes a limit to be all its own. Its report shows whether any of that mattered; if so, it runs again,
/// told.
class Round {
 public:
  /// Takes a task's report and rows, and gives false if no more are wanted.
  using Accept = std::function<bool(Report&, Slice)>;
  /// One that keeps all the rows.
  [[nodiscard]] static Accept addingTo(Dataset& rows);

  Round(Job& job, SparkLink& spark, const ClusterTuning& sizes, RoundOrder asked)
      : order(std::move(asked)), job_(job), spark_(spark), sizes_(sizes) {}

  /// Reports are accepted in order, up to the first with a failure, which it then throws. False if it stopped early.
  bool run(std::vector<TaskPlan> tasks, const Accept& accept);
  /// The rows of all the tasks.
  [[nodiscard]] Dataset collect(std::vector<TaskPlan> tasks);
  /// The same as run() for one task, in this process, which spares a trip to Spark. Nothing, and no trace, if its input
  /// is elsewhere, or if it turns out to be slow or to give much.
  std::optional<bool> tryHere(const TaskPlan& task, const Accept& accept);
  /// Tasks for the partitions that these deal their records into.
  [[nodiscard]] std::vector<TaskPlan> shuffle(std::vector<TaskPlan> tasks);

  RoundOrder order;
  /// Frames for every task.
  std::vector<Frame> sides;
  /// Whether tasks run the stage's own code.
  bool needsGlobals = false;
  /// Under a limit. It counts down.
  std::optional<std::int64_t> rowsLeft;
  /// If set, it is told of each task that ends.
  std::function<void(const TaskPlan&)> onProgress;

 private:
  struct Attempt {
    Report report;
    /// What it was told of the limit.
    std::optional<std::int64_t> rowsLeft;
    std::shared_ptr<SparkRun> run;
    std::int32_t index = 0;
  };

  /// How things stand between two tasks.
  struct Boundary {
    std::optional<FileSpan::Place> place;
    std::optional<std::int64_t> rowsLeft;

    [[nodiscard]] bool fits(const TaskPlan& task, const Attempt& attempt) const;
    void pass(const Attempt& attempt);
  };

  [[nodiscard]] std::vector<Frame> sharedFrames(const RoundOrder& given, bool withGlobals);
  void attempt(std::span<TaskPlan> tasks, std::span<std::optional<Attempt>> attempts, Boundary boundary);
  bool settle(Attempt attempt, const Accept& accept);
  void keepTraces(const Attempt& attempt);

  Job& job_;
  SparkLink& spark_;
  const ClusterTuning& sizes_;
};

}  // namespace millrace::rt
