#pragma once

#include <memory>
#include <optional>

#include "runtime/cluster/coordinator.h"
#include "runtime/exec/destination.h"

namespace millrace::rt {

/// Takes the rows of tasks to the job's destination. Methods throw JobError.
///
/// Tasks write files in a scratch folder, and the destination adopts those of one attempt at each. From there on they
/// are staged and committed like any others. Rows come here only if they are few, or are for a terminal or a pipe.
class ClusterOutput {
 public:
  ClusterOutput(Job& job, Cluster& cluster, std::vector<Shape> columns);

  /// Says how the stage's tasks are to give their rows.
  void instruct(RoundOrder& order) const;
  /// In order. False if it wants no more.
  bool accept(const Report& report, Slice rows);
  void finish();

 private:
  /// Otherwise a file holds the rows of several tasks, and is written by a later one.
  [[nodiscard]] bool tasksWriteTheirOwn() const { return files_ && files_->options.isFolder() && partCount_ == 1; }
  bool take(const Report& report, const Dataset& rows);
  void writeWaiting();

  Job& job_;
  Cluster& cluster_;
  std::unique_ptr<Destination> destination_;
  HiddenPath scratch_;
  std::optional<FilesOrder> files_;
  std::int64_t partCount_ = 1;
  Dataset waiting_;
};

}  // namespace millrace::rt
