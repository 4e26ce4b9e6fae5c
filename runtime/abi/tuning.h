#pragma once

#include <cstddef>
#include <limits>
#include <optional>

namespace millrace::rt {

/// Sizes that affect speed and never the result. Tests shrink them, so that small inputs cross every boundary.
struct Tuning {
  /// Input that one task takes at a time. With its index, it fits a core's L2 cache.
  std::size_t morselBytes = std::size_t{128} << 10;
  /// Records that are sorted together.
  std::size_t rangeBytes = std::size_t{384} << 10;
  /// Ranges that a shuffle aims for at most. With more, scattering into them misses the cache.
  std::size_t maxRanges = 1024;
  /// Records that one task scatters into ranges, if a block holds that many.
  std::size_t scatterBytes = std::size_t{2} << 20;
  /// Whether sorting may use BMI2, on processors where it is fast.
  bool allowBmi2 = true;
  /// A fold table up to this size is probed row by row, and a larger one in batches.
  std::size_t foldCacheBytes = std::size_t{128} << 10;
  /// A fold table that reaches either of these is drained, and starts again.
  std::size_t foldTableBytes = std::size_t{128} << 20;
  std::size_t foldTableKeys = std::size_t{2} << 20;
  /// Rows between two decisions on whether keys repeat enough to be worth folding.
  std::size_t foldWindowRows = std::size_t{32} << 10;
  /// A join whose right records exceed this sorts both sides, though a table would fit.
  std::size_t joinTableBytes = std::numeric_limits<std::size_t>::max();
  /// If set, rows spill as if this were the limit on memory.
  std::optional<std::size_t> spillBudget;
  /// Spilled rows are compressed if a thread writes them at less than this.
  double slowDiskBytesPerSecond = 250e6;
};

/// Set before a job starts, and only read while it runs.
inline Tuning& tuning() {
  static Tuning instance;
  return instance;
}

}  // namespace millrace::rt
