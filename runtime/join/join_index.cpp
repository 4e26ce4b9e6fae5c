#include "runtime/join/join_index.h"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <optional>
#include <span>
#include <string_view>

#include "runtime/shuffle/record_sorter.h"

namespace millrace::rt::join {
namespace {

/// With half the slots in use, fewer than one key in a hundred is displaced from its bucket.
constexpr std::size_t kKeysPerBucket = Bucket::kSlots / 2;

/// One thread's buffers.
struct Scratch {
  Block bitmap;
  Block chains;
  Block entries;
};

std::string_view coldEntriesOf(const Entries& entries, std::size_t partition) {
  const char* base = entries.block.data();
  return {base + entries.partitions[partition].begin, base + entries.partitions[partition].hotBegin};
}

/// Calls `visit` with the bytes and the hash of each entry.
template <typename Visit>
void forEachEntry(std::string_view all, std::size_t prefix, const Visit& visit) {
  for (const char* entry = all.begin(); entry != all.end();) {
    const std::string_view bytes(entry, rt_record_next(entry + prefix));
    visit(bytes, hashOf(entry + prefix));
    entry = bytes.end();
  }
}

/// The number of distinct hashes, as the bits that they set in a sparse bitmap. It is a few percent low at worst.
std::size_t estimateKeys(const Entries& entries, std::size_t partition, Scratch& scratch) {
  const std::size_t words = std::bit_ceil((entries.rows / entries.partitions.size() / 4) + 1);
  const auto bitmap = scratchIn<std::uint64_t>(scratch.bitmap, words);
  std::ranges::fill(bitmap, 0);
  forEachEntry(coldEntriesOf(entries, partition), entries.prefix, [&](std::string_view /*entry*/, std::uint64_t hash) {
    bitmap[(hash / 64) & (words - 1)] |= std::uint64_t{1} << (hash % 64);
  });
  std::size_t keys = 0;
  for (const std::uint64_t word : bitmap) keys += static_cast<std::size_t>(std::popcount(word));
  return keys;
}

/// Builds one partition of a directory. Hashes that end their search at the same tag share a slot, and so a chain.
class PartitionIndexer {
 public:
  PartitionIndexer(Entries& entries, std::size_t partition, const Directory& directory, Scratch& scratch)
      : base_(entries.block.data()),
        prefix_(entries.prefix),
        cold_(coldEntriesOf(entries, partition)),
        hasHot_(entries.partitions[partition].hotBegin != entries.partitions[partition].end),
        directory_(directory),
        firstBucket_(partition * directory.partitionSize),
        chains_(scratchIn<Chain>(scratch.chains, directory.partitionSize * Bucket::kSlots)),
        scratch_(scratch) {}

  /// False if the buckets are too few.
  bool run() {
    std::fill_n(directory_.buckets + firstBucket_, directory_.partitionSize, Bucket{});
    std::ranges::fill(chains_, Chain{});
    forEachEntry(cold_, prefix_, [&](std::string_view entry, std::uint64_t hash) { add(entry, hash); });
    if (hasHot_) hotSlot_ = add({cold_.end(), 0}, hashOf(cold_.end() + prefix_));
    if (isFull()) return false;
    // Where keys are unique, as they most often are, every entry is in its place already.
    if (hasRepeats_) gatherChains();
    return true;
  }

 private:
  /// At first `end` is a size.
  struct Chain {
    std::size_t cursor = 0;
    std::size_t end = 0;
  };

  /// A free slot is what ends every search.
  [[nodiscard]] bool isFull() const { return usedSlots_ >= directory_.partitionSize * (Bucket::kSlots - 1); }

  /// Finds or takes the hash's slot, and returns its number in the partition.
  std::size_t slotOf(std::uint64_t hash) {
    for (std::size_t at = directory_.homeOf(hash);; at = directory_.after(at)) {
      Bucket& bucket = directory_.buckets[at];
      // Slots fill in order, so one that has the tag comes before any that is free.
      if (const unsigned slots = bucket.slotsWith(Bucket::tagOf(hash)) | bucket.slotsWith(Bucket::kFreeTag)) {
        const auto slot = static_cast<std::size_t>(std::countr_zero(slots));
        bucket.tags[slot] = Bucket::tagOf(hash);
        return ((at - firstBucket_) * Bucket::kSlots) + slot;
      }
      bucket.displaced |= Bucket::displacedBitOf(hash);
    }
  }

  void pointSlot(std::size_t slot, std::size_t entryOffset) const {
    directory_.buckets[firstBucket_ + (slot / Bucket::kSlots)].setOffset(slot % Bucket::kSlots, entryOffset + prefix_);
  }

  std::optional<std::size_t> add(std::string_view entry, std::uint64_t hash) {
    if (isFull()) return std::nullopt;
    const std::size_t slot = slotOf(hash);
    const bool isRepeat = chains_[slot].end != 0;
    hasRepeats_ |= isRepeat;
    usedSlots_ += isRepeat ? 0 : 1;
    chains_[slot].end += entry.size();
    pointSlot(slot, static_cast<std::size_t>(entry.begin() - base_));
    return slot;
  }

  void gatherChains() {
    auto offset = static_cast<std::size_t>(cold_.begin() - base_);
    const auto place = [&](std::size_t slot) {
      pointSlot(slot, offset);
      chains_[slot] = {.cursor = offset, .end = offset + chains_[slot].end};
      offset = chains_[slot].end;
    };
    for (std::size_t slot = 0; slot < chains_.size(); ++slot) {
      if (slot != hotSlot_) place(slot);
    }
    // Entries that share the hot slot come last, where their chain runs on into the hot one.
    if (hotSlot_) place(*hotSlot_);

    const auto copy = scratchIn<char>(scratch_.entries, cold_.size());
    std::ranges::copy(cold_, copy.begin());
    forEachEntry({copy.data(), copy.size()}, prefix_, [&](std::string_view entry, std::uint64_t hash) {
      const std::size_t slot = slotOf(hash);
      Chain& chain = chains_[slot];
      char* to = base_ + chain.cursor;
      chain.cursor += entry.size();
      std::ranges::copy(entry, to);
      to[prefix_ - 1] = chain.cursor != chain.end || slot == hotSlot_ ? kChainGoesOn : char{0};
    });
  }

  char* base_;
  std::size_t prefix_;
  std::string_view cold_;
  bool hasHot_;
  Directory directory_;
  std::size_t firstBucket_;
  /// One for each slot.
  std::span<Chain> chains_;
  Scratch& scratch_;
  std::optional<std::size_t> hotSlot_;
  std::size_t usedSlots_ = 0;
  bool hasRepeats_ = false;
};

}  // namespace

Directory indexEntries(Entries& entries, Block& storage, const Allocate& allocate) {
  const std::size_t partitions = entries.partitions.size();
  tbb::enumerable_thread_specific<Scratch> scratches;
  std::vector<std::size_t> keys(partitions);
  tbb::parallel_for(0UZ, partitions, [&](std::size_t i) { keys[i] = estimateKeys(entries, i, scratches.local()); });

  // A second try is for hashes that fool the estimate. Chains that the first one joined only add false candidates.
  for (std::size_t partitionSize = (std::ranges::max(keys) / kKeysPerBucket) + 1;; partitionSize *= 2) {
    storage = allocate(partitions * partitionSize * sizeof(Bucket));
    const Directory directory{.buckets = reinterpret_cast<Bucket*>(storage.data()),
                              .size = partitions * partitionSize,
                              .partitionSize = partitionSize};
    std::atomic<bool> fits = true;
    tbb::parallel_for(0UZ, partitions, [&](std::size_t i) {
      if (!PartitionIndexer(entries, i, directory, scratches.local()).run()) fits = false;
    });
    if (fits) return directory;
  }
}

}  // namespace millrace::rt::join
