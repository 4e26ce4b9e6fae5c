#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "runtime/abi/stage.h"
#include "runtime/exec/command_line.h"
#include "runtime/shuffle/key_census.h"
#include "runtime/storage/staging.h"
#include "runtime/watch/progress_bar.h"
#include "runtime/watch/statistics.h"

namespace millrace::rt {

/// Follows a job's stages for the progress bar, `--stats` and `--report`. Without any of those it does nothing.
class Watcher {
 public:
  /// Throws JobError if the report cannot be written.
  Watcher(const Program& program, const JobOptions& options);

  [[nodiscard]] bool keepsStatistics() const { return options_.wantsStatistics(); }

  void beginStage(const Stage& stage);
  void endStage(const Stage& stage);
  /// Rows pass under another id.
  void share(std::int64_t table, std::int64_t from);

  /// `totalBytes` is of the feed's files or records, if that is known.
  void beginFeed(const Feed& feed, std::optional<std::uint64_t> totalBytes, Task& task);
  void endFeed(const Feed& feed);
  /// In parallel, before a view's rows run.
  void see(const Feed& feed, Task& task, const void* view);
  void countOutput(const Piece& rows, RowForm form);
  /// After a stage that folds. It leaves the task's output empty.
  void keepHeaviest(const Stage& stage, const KeyCensus& census, Task& task);

  /// For a feed that runs elsewhere: a task has ended, and so far as that goes, it counts.
  void advance(const Feed& feed, std::uint64_t bytes);
  void addTask(const TaskStatistics& task);
  /// Of the stage that ran last, if it keeps statistics.
  [[nodiscard]] TaskStatistics lastTask();

  /// Writes the report, and gives what `--stats` asks for. Throws JobError.
  [[nodiscard]] std::string finish(const Counters& counters, bool hasFailed);

 private:
  /// A fold's heaviest keys, which only the stage that reduces them can put into words.
  struct FoldedKeys {
    std::vector<std::pair<std::string, std::int64_t>> records;
    std::int64_t rowCount = 0;
    bool isExact = false;
  };

  [[nodiscard]] bool isOn() const { return keepsStatistics() || bar_ != nullptr; }
  [[nodiscard]] StageStatistics& current() { return statistics_.stages[current_]; }
  void weighGroups(const Feed& feed, Task& task, const SortedView& view);
  void addKey(const Feed& feed, Task& task, const char* record, std::int64_t rows);

  const JobOptions& options_;
  Statistics statistics_;
  std::map<const Stage*, std::size_t> numbers_;
  std::map<std::int64_t, std::size_t> makers_;
  std::map<std::int64_t, FoldedKeys> folded_;
  std::size_t current_ = 0;
  double stageStart_ = 0;
  std::uint64_t spilledBefore_ = 0;
  std::uint64_t inputBefore_ = 0;
  std::optional<std::uint64_t> feedBytes_;
  bool weighsGroups_ = false;
  std::atomic<std::int64_t> rowsSeen_ = 0;
  std::atomic<std::uint64_t> recordBytesSeen_ = 0;
  std::mutex keysMutex_;
  Staging reportStaging_;
  std::unique_ptr<Output> report_;
  std::unique_ptr<ProgressBar> bar_;
};

}  // namespace millrace::rt
