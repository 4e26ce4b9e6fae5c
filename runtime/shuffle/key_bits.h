#pragma once

// Squeezes keys into integers. Keys that are sorted together are much alike: they share a prefix, digits vary in half
// their bits, and an int in few of its bytes. The bits that do vary order the keys just as the whole keys would.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/shuffle/bytes.h"

namespace millrace::rt {

/// Some bits from a chunk of each key of a set, which are the first in which those keys differ.
class KeyBits {
 public:
  /// Finds the bits that vary among the keys of `records`, which are all equal before byte `depth`.
  KeyBits(std::span<const char* const> records, std::size_t depth);

  /// Zero if the keys are all equal.
  [[nodiscard]] int count() const;
  /// Drops all but the first `limit` bits.
  void keepFirst(int limit);
  /// Whether keys that agree on these bits are equal.
  [[nodiscard]] bool isComplete() const { return isComplete_; }
  /// Keys that agree on these bits are equal before this byte, which may lie up to a chunk past their end.
  [[nodiscard]] std::size_t depthOfTies() const { return depthOfTies_; }

  /// Writes each record's bits, and below them its index in `indexBits` more.
  void pack(std::span<const char* const> records, int indexBits, std::uint64_t* items) const;

 private:
  std::size_t depth_;
  /// For the chunk at `depth_`, as words that compare in order.
  std::array<std::uint64_t, bytes::kChunk / bytes::kWord> masks_{};
  bool isComplete_ = false;
  std::size_t depthOfTies_ = 0;
};

}  // namespace millrace::rt
