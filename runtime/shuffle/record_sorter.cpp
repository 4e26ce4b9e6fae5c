#include "runtime/shuffle/record_sorter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstring>
#include <limits>
#include <numeric>
#include <string_view>
#include <utility>

#include "runtime/shuffle/key_bits.h"
#include "runtime/shuffle/record.h"

namespace millrace::rt {
namespace {

using Items = std::span<std::uint64_t>;

constexpr std::size_t kMostForInsertion = 6;
constexpr std::size_t kMostForRanking = 48;
/// On ranges that fit L2, a few wide passes are faster than more whose digits fit L1.
constexpr int kPasses = 3;
constexpr int kMaxDigitBits = 12;
/// Keys that need more rounds give up a few records to each, and comparing them whole is faster.
constexpr int kMaxRounds = 8;
/// Items stay positive, since vector comparisons are signed.
constexpr int kItemBits = 63;
constexpr std::size_t kPrefetchTies = 16;

/// Orders records whose keys are equal before byte `depth`.
struct KeyLess {
  std::size_t depth;

  [[gnu::always_inline]] bool operator()(const char* left, const char* right) const {
    const std::string_view a = partsOf(left).key;
    const char* b = rt_record_key(right);
    const std::size_t from = std::min(depth, a.size());
    const std::size_t at = from + bytes::mismatch(a.begin() + from, b + from, a.size() - from);
    return at < a.size() && static_cast<std::uint8_t>(a[at]) < static_cast<std::uint8_t>(b[at]);
  }
};

void insertionSort(std::span<const char*> records, KeyLess less) {
  for (std::size_t i = 1; i < records.size(); ++i) {
    const char* record = records[i];
    std::size_t to = i;
    for (; to > 0 && less(record, records[to - 1]); --to) records[to] = records[to - 1];
    records[to] = record;
  }
}

/// Puts each of a few distinct items after those that are smaller. Quadratic, but with no branch to mispredict.
void sortByRank(Items items, Items sorted) {
  for (const std::uint64_t item : items) {
    std::size_t rank = 0;
    for (const std::uint64_t other : items) {
      rank += static_cast<std::int64_t>(other) < static_cast<std::int64_t>(item) ? 1 : 0;
    }
    sorted[rank] = item;
  }
}

/// Sorts by `keyBits` bits above the lowest `indexBits`, least digit first. May swap the two spans.
void sortByRadix(Items& items, Items& spare, int indexBits, int keyBits, int maxDigitBits, Block& scratch) {
  const int passes = (keyBits + maxDigitBits - 1) / maxDigitBits;
  const int digitBits = (keyBits + passes - 1) / passes;
  const std::size_t digits = std::size_t{1} << digitBits;
  const std::size_t mask = digits - 1;

  // Each pass counts digits for the next, which costs nothing while it waits for its scattered stores.
  const auto tables = scratchIn<std::uint32_t>(scratch, 2 * digits);
  std::uint32_t* counts = tables.data();
  std::uint32_t* offsets = counts + digits;
  std::fill_n(counts, digits, 0);
#pragma unroll 4
  for (const std::uint64_t item : items) ++counts[(item >> indexBits) & mask];
  for (int pass = 0; pass < passes; ++pass) {
    std::exclusive_scan(counts, counts + digits, offsets, 0U);
    const int shift = indexBits + (pass * digitBits);
    std::uint64_t* const to = spare.data();
    if (pass + 1 == passes) {
#pragma unroll 4
      for (const std::uint64_t item : items) to[offsets[(item >> shift) & mask]++] = item;
    } else {
      std::fill_n(counts, digits, 0);
#pragma unroll 4
      for (const std::uint64_t item : items) {
        to[offsets[(item >> shift) & mask]++] = item;
        ++counts[(item >> (shift + digitBits)) & mask];
      }
    }
    std::swap(items, spare);
  }
}

}  // namespace

void RecordSorter::sort(std::span<const char*> records) {
  assert(records.size() <= std::numeric_limits<std::uint32_t>::max());
  pending_.assign({{.records = records, .depth = 0, .rounds = 0}});
  while (!pending_.empty()) {
    const Run run = pending_.back();
    pending_.pop_back();
    if (run.records.size() <= kMostForInsertion) {
      insertionSort(run.records, {run.depth});
    } else if (run.rounds == kMaxRounds) {
      std::ranges::stable_sort(run.records, KeyLess{run.depth});
    } else {
      sortRun(run);
    }
  }
}

void RecordSorter::sortRun(const Run& run) {
  KeyBits bits(run.records, run.depth);
  if (bits.count() == 0) return;

  const std::size_t count = run.records.size();
  const int indexBits = std::bit_width(count - 1);
  const int digitBits = std::min(indexBits, kMaxDigitBits);
  const bool byRank = count <= kMostForRanking;
  bits.keepFirst(std::min(kItemBits - indexBits, byRank ? kItemBits : kPasses * digitBits));

  const Items both = scratchIn<std::uint64_t>(items_, 2 * count);
  Items items = both.first(count);
  Items spare = both.last(count);
  bits.pack(run.records, indexBits, items.data());
  if (!std::ranges::is_sorted(items)) {
    if (byRank) {
      sortByRank(items, spare);
      std::swap(items, spare);
    } else {
      sortByRadix(items, spare, indexBits, bits.count(), digitBits, counts_);
    }
    std::memcpy(spare.data(), static_cast<const void*>(run.records.data()), spare.size_bytes());
    const std::uint64_t indexMask = (std::uint64_t{1} << indexBits) - 1;
    for (std::size_t i = 0; i < count; ++i) run.records[i] = std::bit_cast<const char*>(spare[items[i] & indexMask]);
  }
  if (!bits.isComplete()) {
    queueUnsortedTies({.records = run.records, .depth = bits.depthOfTies(), .rounds = run.rounds + 1}, items,
                      indexBits);
  }
}

void RecordSorter::queueUnsortedTies(const Run& ties, Items items, int indexBits) {
  // Listing the ties first, over the items, leaves two loops whose branches can both be predicted.
  struct Tie {
    std::uint32_t runBegin;
    std::uint32_t index;
  };
  std::size_t tieCount = 0;
  std::uint32_t runBegin = 0;
  std::uint64_t previous = items[0] >> indexBits;
  for (std::uint32_t i = 1; i < items.size(); ++i) {
    const std::uint64_t key = items[i] >> indexBits;
    const bool tied = key == std::exchange(previous, key);
    runBegin = __builtin_unpredictable(static_cast<long>(tied)) ? runBegin : i;
    items[tieCount] = std::bit_cast<std::uint64_t>(Tie{.runBegin = runBegin, .index = i});
    tieCount += tied ? 1 : 0;
  }

  const auto tieAt = [&](std::size_t i) { return std::bit_cast<Tie>(items[i]); };
  const KeyLess less{ties.depth};
  for (std::size_t i = 0; i < tieCount; ++i) {
    __builtin_prefetch(ties.records[tieAt(std::min(i + kPrefetchTies, tieCount - 1)).index]);
    const Tie tie = tieAt(i);
    if (!less(ties.records[tie.index], ties.records[tie.index - 1])) [[likely]]
      continue;
    while (i + 1 < tieCount && tieAt(i + 1).runBegin == tie.runBegin) ++i;
    pending_.push_back({.records = ties.records.subspan(tie.runBegin, tieAt(i).index + 1 - tie.runBegin),
                        .depth = ties.depth,
                        .rounds = ties.rounds});
  }
}

}  // namespace millrace::rt
