#pragma once

#include <string_view>

#include "runtime/cluster/channel.h"
#include "runtime/cluster/orders.h"
#include "runtime/exec/command_line.h"

namespace millrace::rt {

/// Where a task's frames come from and go.
class TaskLink {
 public:
  TaskLink() = default;
  TaskLink(const TaskLink&) = delete;
  TaskLink& operator=(const TaskLink&) = delete;
  virtual ~TaskLink() = default;

  /// The last is an End.
  [[nodiscard]] virtual Frame next() = 0;
  virtual void send(const Frame& frame) = 0;
  /// After each morsel. It may throw to give the task up.
  virtual void poll() {}
};

/// The script's errors are in the report.
[[nodiscard]] Report runTask(const Program& program, JobOptions options, TaskLink& link);

/// The first argument of a built executable that is to run a task. `--threads`, `--memory` and `--temp-dir` follow.
inline constexpr std::string_view kTaskArgument = "--millrace-task";
/// Runs one task for the Java on its standard input and output, and dies if that does. Gives the exit status.
[[nodiscard]] int serveTask(const Program& program, const JobOptions& options);

}  // namespace millrace::rt
