// What a job has done, stage by stage.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <set>
#include <string>
#include <vector>

#include "runtime/abi/counters.h"

namespace millrace::rt {

struct HeavyKey {
  /// As a script would print it, and printable.
  std::string key;
  std::int64_t rows = 0;
};

/// One stage, over all the times that it ran.
struct StageStatistics {
  static constexpr std::size_t kMostKeys = 5;

  /// A line for each.
  std::vector<std::string> steps;
  /// The stages whose rows it takes.
  std::set<std::size_t> inputs;
  std::int64_t rowsIn = 0;
  std::int64_t bytesIn = 0;
  std::int64_t rowsOut = 0;
  std::int64_t bytesOut = 0;
  double seconds = 0;
  std::int64_t peakMemory = 0;
  std::int64_t spilledBytes = 0;
  std::int64_t runs = 0;
  /// Of the groups that it reduced when it last ran, heaviest first, and how many rows all those groups had.
  std::vector<HeavyKey> heaviest;
  std::int64_t groupedRows = 0;
  bool areKeysEstimated = false;
};

/// One share of a stage, on a cluster.
struct TaskStatistics {
  std::int64_t rowsIn = 0;
  std::int64_t rowsOut = 0;
  std::int64_t bytesOut = 0;
  std::int64_t peakMemory = 0;
  std::int64_t spilledBytes = 0;
};

struct Statistics {
  struct Run {
    std::size_t stage;
    double start;
    double end;
  };
  static constexpr std::size_t kMostRuns = 2000;

  /// Since the job began.
  [[nodiscard]] double now() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  std::string script;
  int threads = 0;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  std::deque<StageStatistics> stages;
  std::vector<Run> runs;

  // As the job ends.
  double seconds = 0;
  Counters counters;
  bool hasFailed = false;
};

/// For `--stats`.
[[nodiscard]] std::string spellStatistics(const Statistics& statistics);
/// For `--report`: a page that needs no other file and has no scripts.
[[nodiscard]] std::string reportPage(const Statistics& statistics);

}  // namespace millrace::rt
