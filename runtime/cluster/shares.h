// How work is shared out among tasks.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/cluster/spark_link.h"
#include "runtime/columns/reading.h"

namespace millrace::rt {

/// Sizes that affect speed and never the rows.
struct ClusterTuning {
  /// MILLRACE_TASK_BYTES shrinks them all, so that tests can spread a small input over many tasks.
  [[nodiscard]] static ClusterTuning fromEnvironment();

  /// What a task takes at most, of files and of records, and what it takes to be worth a slot of its own.
  std::uint64_t fileBytes = std::uint64_t{256} << 20;
  std::uint64_t recordBytes = std::uint64_t{128} << 20;
  std::uint64_t leastBytes = std::uint64_t{8} << 20;
  /// Up to this, files travel with their task, rows come back to the coordinator, and it works on them itself.
  std::uint64_t smallBytes = std::uint64_t{4} << 20;
  /// A join's right side up to this goes to every task.
  std::uint64_t broadcastBytes = std::uint64_t{32} << 20;
  std::size_t mostTasks = std::size_t{1} << 18;

  /// At least one.
  [[nodiscard]] std::size_t countTasks(std::uint64_t bytes, std::uint64_t mostEach, std::size_t slots) const;
};

/// Small files go together, and a large one is cut into spans. Files whose paths rule their rows out are left out.
[[nodiscard]] std::vector<TaskPlan> shareFiles(const Reading& reading, const ClusterTuning& sizes, std::size_t slots);
[[nodiscard]] std::vector<TaskPlan> shareItems(std::int64_t itemCount, std::size_t taskCount);
/// Whole slices, in order, for about so many tasks.
[[nodiscard]] std::vector<TaskPlan> shareSlices(const Dataset& rows, std::size_t taskCount);
/// For Write: each part of the rows goes to one task.
[[nodiscard]] std::vector<TaskPlan> shareParts(const Dataset& rows);
/// For about so many ranges of whole groups.
[[nodiscard]] std::vector<Splitter> splittersFor(const Dataset& records, std::size_t rangeCount,
                                                 GroupKeySize groupKeySize);

}  // namespace millrace::rt
