#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/abi/linkage.h"
#include "runtime/memory/block_writer.h"
#include "runtime/shuffle/bytes.h"

namespace millrace::rt {

/// The `k` records with the smallest keys among those that one thread has seen. Keys must be unique.
///
/// It gathers up to `2k` records and then selects the better half, so each record costs constant time in any order.
class TopK {
 public:
  explicit TopK(std::int64_t k);

  /// Copies the records that may be among the smallest, and lets go of the pieces.
  void absorb(std::vector<Piece> records);
  /// At most `k` records, in any order. It forgets them, but not which keys are too great.
  [[nodiscard]] std::vector<Piece> take();

  [[nodiscard]] std::size_t heldBytes() const { return keptBytes_; }

  /// False if `k` smaller keys are known. A key's leading bytes alone are refused only if the whole key would be.
  [[nodiscard, gnu::always_inline]] bool admits(std::string_view key) const {
    const std::uint64_t word = firstWordOf(key);
    if (word > boundWord_) [[likely]]
      return false;
    return word < boundWord_ || isBelowBound(key);
  }

 private:
  class Candidates;

  [[gnu::always_inline]] static std::uint64_t firstWordOf(std::string_view key) {
    return bytes::loadOrdered(key.begin()) & bytes::loadOrdered(bytes::leadingMask(std::min(key.size(), bytes::kWord)));
  }
  [[nodiscard]] bool isBelowBound(std::string_view key) const;
  /// Keeps the `k` smallest of these and of the records kept so far.
  void prune(Candidates& candidates);

  std::uint64_t boundWord_ = ~std::uint64_t{0};
  /// The greatest key that the last pruning kept.
  std::optional<std::string> bound_;
  std::size_t k_;
  std::vector<Piece> kept_;
  std::size_t keptCount_ = 0;
  std::size_t keptBytes_ = 0;
  Block scratch_;
};

/// False if the key cannot be among the `k` smallest.
MR_INLINE bool rt_top_k_admits(const TopK& top, const char* key, const char* keyEnd) {
  return top.admits({key, keyEnd});
}

}  // namespace millrace::rt
