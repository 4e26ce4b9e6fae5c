// What the coordinator has Spark do. Methods throw JobError.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "runtime/cluster/channel.h"
#include "runtime/cluster/orders.h"

namespace millrace::rt {

/// What some tasks gave, which Spark keeps for as long as this lives.
struct SparkRun;

/// What one task gave, or one partition of a shuffle.
struct Slice {
  /// Null if its pieces are here.
  std::shared_ptr<SparkRun> run;
  std::int32_t index = 0;
  bool hasFailed = false;
  Yield yield;
  std::int64_t recordCount = 0;
  std::vector<std::string> keys;
};

/// Rows in order, wherever they are.
using Dataset = std::vector<Slice>;

[[nodiscard]] std::uint64_t bytesIn(std::span<const Slice> slices);

struct TaskPlan {
  TaskOrder order;
  Dataset inputs;
  /// Of its files or inputs, roughly.
  std::uint64_t bytes = 0;

  /// As the task is given them.
  [[nodiscard]] std::vector<Frame> frames() const;
};

[[nodiscard]] std::uint64_t bytesIn(std::span<const TaskPlan> tasks);

class SparkLink {
 public:
  explicit SparkLink(Channel& channel) : channel_(channel) {}

  /// How many tasks can run at once.
  [[nodiscard]] std::size_t countSlots();

  /// Each report comes with its task's place among these. If one has a failure, those of later tasks may never come.
  std::shared_ptr<SparkRun> run(std::span<const Frame> shared, std::span<const TaskPlan* const> tasks,
                                const std::function<void(std::size_t, Report)>& take);
  /// The tasks deal their rows into so many partitions, once those are needed.
  [[nodiscard]] std::shared_ptr<SparkRun> shuffle(std::span<const Frame> shared, std::vector<TaskPlan> tasks,
                                                  std::size_t partitions);
  /// Brings the frames of one kind here, a few megabytes at a time, until `take` gives false. Gives what that last did.
  bool fetch(Frame::Kind kind, std::span<const Slice> slices, const std::function<bool(Piece)>& take);

  /// What tasks run.
  std::string executable;

 private:
  std::shared_ptr<SparkRun> start(Frame::Kind kind, std::size_t partitions, std::span<const Frame> shared);
  void addTask(const TaskPlan& task);
  /// For each slice, the next of its pieces after `skipped` bytes.
  std::vector<std::vector<Piece>> fetchSome(Frame::Kind kind, std::span<const Slice> slices, std::uint64_t skipped);

  Channel& channel_;
  std::int64_t runCount_ = 0;
  std::vector<std::pair<std::int64_t, std::weak_ptr<SparkRun>>> kept_;
};

}  // namespace millrace::rt
