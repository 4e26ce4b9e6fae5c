#include "runtime/join/bloom_filter.h"

#include <fmt/format.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <mutex>
#include <new>
#include <vector>

#include "runtime/abi/tuning.h"
#include "runtime/memory/memory_limit.h"
#include "runtime/shuffle/codec.h"
#include "runtime/shuffle/record.h"
#include "runtime/shuffle/survey.h"

namespace millrace::rt {
namespace {

using BlockRange = tbb::blocked_range<std::size_t>;

constexpr ItemType kInt{.size = sizeof(std::int64_t), .retain = nullptr, .release = nullptr};
constexpr std::size_t kBlocksPerTask = 4096;
/// Aiming this far under the rate, only small filters are ever unlucky enough to need a second try.
constexpr double kMargin = 0.9;

/// The expected rate when blocks hold `load` hashes on average. Fuller blocks, which follow Poisson's law, give far
/// more than their share of false positives.
double expectedRate(double load) {
  double rate = 0;
  double chanceOfCount = std::exp(-load);
  double chanceOfClearBit = 1;
  for (int count = 1; count < (2 * load) + 100; ++count) {
    chanceOfCount *= load / count;
    chanceOfClearBit *= 1 - (1.0 / bloom::kWordBits);
    rate += chanceOfCount * std::pow(1 - chanceOfClearBit, bloom::kWords);
  }
  return rate;
}

/// The greatest load whose expected rate is at most `rate`.
double loadFor(double rate) {
  double low = 0;
  double high = 256;
  for (int step = 0; step < 24; ++step) {
    const double middle = (low + high) / 2;
    (expectedRate(middle) <= rate ? low : high) = middle;
  }
  return low;
}

void checkArguments(std::optional<std::int64_t> capacity, std::int64_t records, double errorRate) {
  if (capacity && *capacity < 1) {
    throw JobError(fmt::format("a Bloom filter's `capacity` must be at least 1, and it is {}", *capacity));
  }
  if (std::isnan(errorRate) || errorRate <= 0 || errorRate >= 1) {
    throw JobError(fmt::format("a Bloom filter's `error_rate` must be above 0 and below 1, and it is {}", errorRate));
  }
  // An absent value may have the very hash of one that is present, and the margin has to cover that.
  const std::int64_t values = std::max<std::int64_t>(capacity.value_or(records), 1);
  if (std::ldexp(static_cast<double>(values), -64) > (1 - kMargin) * errorRate) {
    throw JobError(
        fmt::format("a Bloom filter of {} values cannot have an `error_rate` as low as {}\n"
                    "help: a join with how=\"semi\" makes no errors",
                    values, errorRate));
  }
}

/// Null if it does not fit in memory.
List* allocateFilter(Task& task, double wantedBlocks) {
  if (wantedBlocks * bloom::kBlockBytes > static_cast<double>(memoryLimit())) return nullptr;
  const auto blocks = static_cast<std::size_t>(wantedBlocks);
  const auto size = static_cast<std::int64_t>(bloom::kHeaderBytes + (blocks * bloom::kBlockBytes)) / kInt.size;
  List* filter = &rt_empty_list;
  try {
    rt_list_reserve(task, filter, kInt, size);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
  filter->size = size;
  std::fill_n(filter->items(), bloom::kHeaderBytes, 0);
  bytes::store(filter->items(), blocks);
  tbb::parallel_for(BlockRange(0, blocks, kBlocksPerTask), [&](const BlockRange& some) {
    std::memset(bloom::blocksOf(filter) + some.begin(), 0, some.size() * bloom::kBlockBytes);
  });
  return filter;
}

/// Threads lock a stripe of the blocks for a batch of hashes, which costs far less than atomic writes of their words.
constexpr std::size_t kStripes = 256;
struct alignas(kCacheLine) StripeLock : std::mutex {};
using StripeLocks = std::array<StripeLock, kStripes>;

/// One thread's hashes on their way into the filter.
class Inserter {
 public:
  Inserter(char* blocks, std::size_t blockCount, StripeLocks* locks)
      : blocks_(reinterpret_cast<bloom::Words*>(blocks)), blockCount_(blockCount), locks_(*locks) {
    // No hash that belongs in a cell equals what it starts with.
    for (std::size_t i = 0; i < recent_.size(); ++i) recent_[i] = ~i;
  }

  void add(std::uint64_t hash) {
    // Without this, every thread would queue for the stripe of a hot key.
    if (std::exchange(recent_[hash % recent_.size()], hash) == hash) return;
    const std::size_t stripe = scaleHash(hash, blockCount_) % kStripes;
    batches_[stripe][counts_[stripe]++] = hash;
    if (counts_[stripe] == kBatch) flush(stripe);
  }

  void flush(std::size_t stripe) {
    const auto batch = std::span(batches_[stripe]).first(std::exchange(counts_[stripe], 0));
    for (const std::uint64_t hash : batch) __builtin_prefetch(&blocks_[scaleHash(hash, blockCount_)], 1);
    const std::scoped_lock lock(locks_[stripe]);
    for (const std::uint64_t hash : batch) blocks_[scaleHash(hash, blockCount_)] |= bloom::Pattern(hash).bits;
  }

 private:
  static constexpr std::uint8_t kBatch = 32;

  bloom::Words* blocks_;
  std::size_t blockCount_;
  StripeLocks& locks_;
  std::array<std::uint64_t, 1024> recent_{};
  std::array<std::uint8_t, kStripes> counts_{};
  std::array<std::array<std::uint64_t, kBatch>, kStripes> batches_{};
};

void insertAll(char* blocks, std::size_t blockCount, std::span<const CountedPiece> pieces) {
  StripeLocks locks;
  tbb::enumerable_thread_specific<Inserter> inserters(blocks, blockCount, &locks);
  tbb::parallel_for(0UZ, pieces.size(), [&](std::size_t i) {
    forEachRecord(pieces[i].piece.bytes, [&inserter = inserters.local()](const char* record) {
      const char* payload = rt_record_payload(record);
      inserter.add(bloom::mix(rt_get_int(payload)));
    });
  });
  tbb::parallel_for(0UZ, kStripes, [&](std::size_t stripe) {
    for (Inserter& inserter : inserters) inserter.flush(stripe);
  });
}

}  // namespace

double falsePositiveRateOf(List* filter) {
  const auto addRates = [blocks = bloom::blocksOf(filter)](const BlockRange& some, double sum) {
    for (std::size_t i = some.begin(); i != some.end(); ++i) {
      double patterns = 1;
      for (int word = 0; word < bloom::kWords; ++word) patterns *= std::popcount(std::uint32_t{blocks[i][word]});
      sum += patterns;
    }
    return sum;
  };
  const std::size_t blocks = bloom::blockCountOf(filter);
  const double patterns =
      tbb::parallel_deterministic_reduce(BlockRange(0, blocks, kBlocksPerTask), 0.0, addRates, std::plus());
  return patterns / std::pow(bloom::kWordBits, bloom::kWords) / static_cast<double>(blocks);
}

List* buildBloomFilter(Task& task, std::span<const Piece> records, std::optional<std::int64_t> capacity,
                       double errorRate) {
  const Survey survey = surveyRecords({records.begin(), records.end()}, 0, tuning().morselBytes);
  std::int64_t count = 0;
  for (const CountedPiece& piece : survey.pieces) count += static_cast<std::int64_t>(piece.count);
  const auto add = [&](List* filter) {
    insertAll(filter->items() + bloom::kHeaderBytes, bloom::blockCountOf(filter), survey.pieces);
  };
  return buildBloomFilter(task, count, add, capacity, errorRate);
}

void addHashes(char* blocks, std::size_t blockCount, std::span<const Piece> records) {
  insertAll(blocks, blockCount, surveyRecords({records.begin(), records.end()}, 0, tuning().morselBytes).pieces);
}

List* buildBloomFilter(Task& task, std::int64_t count, const std::function<void(List*)>& addHashes,
                       std::optional<std::int64_t> capacity, double errorRate) {
  checkArguments(capacity, count, errorRate);

  const std::int64_t values = capacity.value_or(count);
  double blocks = std::floor(static_cast<double>(values) / loadFor(kMargin * errorRate)) + 1;
  while (List* filter = allocateFilter(task, blocks)) {
    addHashes(filter);
    if (count > values || falsePositiveRateOf(filter) <= errorRate) return filter;
    rt_list_release(task, filter, kInt);
    blocks = std::ceil(blocks * 1.02);
  }
  throw JobError(fmt::format(
      "a Bloom filter of {} values with an `error_rate` of {} needs {} MiB, and this job may use {} MiB in all\n"
      "help: lower `capacity` or raise `error_rate`",
      values, errorRate, std::ceil(blocks * bloom::kBlockBytes / (1 << 20)), memoryLimit() >> 20));
}

}  // namespace millrace::rt
