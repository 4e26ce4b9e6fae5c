#pragma once

// A Bloom filter as a script's `list[int]`: its number of blocks, padding, and then the blocks.
// A block is a cache line of 16 words, and a hash sets one bit in each word of one block.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "runtime/abi/linkage.h"
#include "runtime/join/scale_hash.h"
#include "runtime/memory/block_writer.h"
#include "runtime/values/hash.h"
#include "runtime/values/list.h"

namespace millrace::rt {
namespace bloom {

inline constexpr std::size_t kBlockBytes = 64;
inline constexpr int kWords = 16;
inline constexpr int kWordBits = 32;
/// A large list starts on a cache line, and so its blocks do too.
inline constexpr std::size_t kHeaderBytes = kBlockBytes - sizeof(List);

using Words [[gnu::vector_size(kBlockBytes), gnu::aligned(8), gnu::may_alias]] = std::uint32_t;
using Pairs [[gnu::vector_size(kBlockBytes)]] = std::uint64_t;

[[gnu::always_inline]] inline std::size_t blockCountOf(List* filter) {
  return *reinterpret_cast<const std::size_t*>(filter->items());
}

[[gnu::always_inline]] inline Words* blocksOf(List* filter) {
  return reinterpret_cast<Words*>(filter->items() + kHeaderBytes);
}

/// The filter works on these, so that it asks nothing of a hash but to be distinct.
[[gnu::always_inline]] inline std::uint64_t mix(std::int64_t hash) {
  return rt_hash_word(static_cast<std::uint64_t>(hash));
}

/// The bits that a mixed hash sets in its block.
struct Pattern {
  Words bits;

  [[gnu::always_inline]] explicit Pattern(std::uint64_t hash) {
    // The words take turns at the two halves of a second hash: 32 bits alone would collide more often than 1 in 1e9.
    const Pairs seeds = Pairs{} + foldedProduct(hash, kHashLeft);
    // The fractions of the square roots of the first primes, made odd.
    const Words multipliers{0x6A09E667U, 0xBB67AE85U, 0x3C6EF373U, 0xA54FF53BU, 0x510E527FU, 0x9B05688DU,
                            0x1F83D9ABU, 0x5BE0CD19U, 0xCBBB9D5DU, 0x629A292BU, 0x9159015BU, 0x152FECD9U,
                            0x67332667U, 0x8EB44A87U, 0xDB0C2E0DU, 0x47B5481DU};
    bits = (Words{} + 1U) << ((__builtin_bit_cast(Words, seeds) * multipliers) >> 27U);
  }
};

}  // namespace bloom

/// A filter, on the task's heap, of the hashes that are the records' payloads, each as rt_put_int wrote it.
/// Unless there are more than `capacity` records (by default, as many as there are), it admits at most `errorRate` of
/// other hashes. It does not depend on the records' order. Works in parallel, in the caller's TBB arena.
/// Throws JobError for an argument that is out of range, and for a filter that would not fit in memory.
[[nodiscard]] List* buildBloomFilter(Task& task, std::span<const Piece> records, std::optional<std::int64_t> capacity,
                                     double errorRate);

/// The same for `count` hashes, whose bits `addHashes` sets in the empty filter that it is given.
[[nodiscard]] List* buildBloomFilter(Task& task, std::int64_t count, const std::function<void(List*)>& addHashes,
                                     std::optional<std::int64_t> capacity, double errorRate);
/// Sets the bits of the records' hashes among a filter's blocks.
void addHashes(char* blocks, std::size_t blockCount, std::span<const Piece> records);

/// The share of absent hashes that the filter admits, worked out from its bits.
[[nodiscard]] double falsePositiveRateOf(List* filter);

/// True for every hash that the filter was built from.
MR_INLINE bool rt_bloom_contains(List* filter, std::int64_t hash) {
  const std::uint64_t bits = bloom::mix(hash);
  const bloom::Words missing =
      bloom::Pattern(bits).bits & ~bloom::blocksOf(filter)[scaleHash(bits, bloom::blockCountOf(filter))];
  return __builtin_reduce_or(missing) == 0;
}

}  // namespace millrace::rt
