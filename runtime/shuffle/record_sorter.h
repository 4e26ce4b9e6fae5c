#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/memory/block.h"

namespace millrace::rt {

/// At least `count` items of any contents in `block`, which is replaced if it is too small.
template <typename T>
[[nodiscard]] std::span<T> scratchIn(Block& block, std::size_t count) {
  if (block.size() < count * sizeof(T)) block = Block((count + (count / 4)) * sizeof(T));
  return {reinterpret_cast<T*>(block.data()), count};
}

/// A stable sort of records by key, on one thread, for as many as fit the cache. It keeps its buffers for the next use.
///
/// A round packs the first bits in which keys differ into integers, and sorts those. Records that tie on them are most
/// often equal, or in order already; any that are not get a round of their own, on later bits.
class RecordSorter {
 public:
  void sort(std::span<const char*> records);

 private:
  /// Records whose keys are equal before byte `depth`.
  struct Run {
    std::span<const char*> records;
    std::size_t depth;
    int rounds;
  };

  void sortRun(const Run& run);
  /// `ties` is `run` as the next round would see it, and `items` are its records' sorted items.
  void queueUnsortedTies(const Run& ties, std::span<std::uint64_t> items, int indexBits);

  std::vector<Run> pending_;
  Block items_;
  Block counts_;
};

}  // namespace millrace::rt
