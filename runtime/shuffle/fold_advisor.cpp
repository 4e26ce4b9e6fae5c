#include "runtime/shuffle/fold_advisor.h"

#include <utility>

#include "runtime/abi/tuning.h"

namespace millrace::rt {
namespace {

/// One hash in this many is remembered.
constexpr std::size_t kSampling = 128;
/// Sixteen bits for each sampled key of a full table, so that few new keys pass for old ones.
constexpr std::size_t kSeenWords = 4096;

// Shares of rows with a new key. Such a row goes through the shuffle in the end anyway, so folding breaks even when
// they are a little over half. The gap keeps noise in the sample from flipping the advice.
constexpr double kStopFoldingAbove = 0.65;
constexpr double kResumeFoldingBelow = 0.5;

}  // namespace

void FoldAdvisor::observe(std::span<const std::uint64_t> hashes, std::size_t capacity) {
  seen_.resize(kSeenWords);
  for (const std::uint64_t hash : hashes) {
    if (hash % kSampling != 0) [[likely]]
      continue;
    std::uint64_t& word = seen_[(hash >> 32) % kSeenWords];
    const std::uint64_t bit = std::uint64_t{1} << (hash / kSampling % 64);
    windowKeys_ += (word & bit) == 0 ? kSampling : 0;
    word |= bit;
  }
  windowRows_ += hashes.size();
  if (windowRows_ >= tuning().foldWindowRows) decide(capacity);
}

void FoldAdvisor::forget() {
  seen_.clear();
  keys_ = 0;
}

void FoldAdvisor::decide(std::size_t capacity) {
  keys_ += windowKeys_;
  const double novelty =
      static_cast<double>(std::exchange(windowKeys_, 0)) / static_cast<double>(std::exchange(windowRows_, 0));
  if (folding_) {
    folding_ = novelty <= kStopFoldingAbove;
  } else if (keys_ >= capacity) {
    forget();
  } else {
    // Were keys drawn evenly, there would be keys_ / (1 - novelty) in all.
    const bool wouldFit = static_cast<double>(keys_) < static_cast<double>(capacity) * (1 - novelty);
    folding_ = novelty < kResumeFoldingBelow && wouldFit;
  }
}

}  // namespace millrace::rt
