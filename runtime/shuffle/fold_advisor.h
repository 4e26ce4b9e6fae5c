#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace millrace::rt {

/// Judges whether a stream's keys repeat enough to be worth a fold table.
///
/// It remembers a fixed share of all hashes, and so knows how often a table would have missed, whether or not one is in
/// use. A million keys that each come a hundred times start out like a stream with no repeats; this sees the change
/// without building a table on the off chance. It counts new keys rather than hits, so one hot key cannot skew it.
class FoldAdvisor {
 public:
  /// The hashes of the stream's next rows. A table would be drained on reaching `capacity` keys.
  void observe(std::span<const std::uint64_t> hashes, std::size_t capacity);
  /// The table was drained, so every key is new again.
  void forget();
  [[nodiscard]] bool advisesFolding() const { return folding_; }

 private:
  void decide(std::size_t capacity);

  /// A bit for each sampled hash; empty until something is observed.
  std::vector<std::uint64_t> seen_;
  std::size_t keys_ = 0;
  std::size_t windowKeys_ = 0;
  std::size_t windowRows_ = 0;
  bool folding_ = true;
};

}  // namespace millrace::rt
