#pragma once

#include <cstddef>

namespace millrace::rt {

/// Sizes that affect speed and never the result. Tests shrink them, so that small inputs cross every boundary.
struct Tuning {
  /// Input that one task takes at a time. With its index, it fits a core's L2 cache.
  std::size_t morselBytes = std::size_t{128} << 10;
  /// Records that are sorted together.
  std::size_t rangeBytes = std::size_t{256} << 10;
};

/// Set before a job starts, and only read while it runs.
inline Tuning& tuning() {
  static Tuning instance;
  return instance;
}

}  // namespace millrace::rt
