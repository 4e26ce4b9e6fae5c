#pragma once

#include <immintrin.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "runtime/memory/block.h"
#include "runtime/shuffle/bytes.h"

namespace millrace::rt {

/// From hashes to the numbers of a fold table's entries, which count up from 0 and stay below 2^31.
///
/// A bucket is one vector of four slots, and a slot is an entry's number XORed with 32 bits of its hash. XORing a
/// bucket with the hash that is sought leaves a small number in the right slot and noise in the others, so a probe is a
/// vector minimum, and collisions within a bucket cost no branch. A full bucket overflows into the next; since entries
/// are added in order, those that overflow are the latecomers, which are seldom hot.
class FoldIndex {
 public:
  /// One empty bucket, which takes no memory and no entry.
  FoldIndex();
  /// `slots` is a power of two, from 4 to 2^30.
  explicit FoldIndex(std::size_t slots);

  [[nodiscard]] std::size_t slots() const { return (offsetMask_ / kSlotBytes) + 1; }
  void clear();

  [[gnu::always_inline]] void prefetch(std::uint64_t hash) const { __builtin_prefetch(slots_ + homeOf(hash)); }

  /// Nearly always the entry with this hash, if there is one. If not, it is nearly always too large to be an entry.
  [[nodiscard, gnu::always_inline]] std::size_t guess(std::uint64_t hash) const {
    __m128i least = numbersAt(homeOf(hash), hash);
    least = _mm_min_epu32(least, _mm_shuffle_epi32(least, _MM_SHUFFLE(1, 0, 3, 2)));
    least = _mm_min_epu32(least, _mm_shuffle_epi32(least, _MM_SHUFFLE(2, 3, 0, 1)));
    return static_cast<std::uint32_t>(_mm_cvtsi128_si32(least));
  }

  /// As guess, in a third of the time, but right only if the entry has the very slot that it prefers.
  [[nodiscard, gnu::always_inline]] std::size_t guessIfSparse(std::uint64_t hash) const {
    return bytes::load<std::uint32_t>(slots_ + preferredSlot(hash)) ^ tagOf(hash);
  }

  /// The one of `count` entries that has this hash and that `matches` accepts.
  template <typename Matches>
  [[nodiscard]] std::optional<std::size_t> find(std::uint64_t hash, std::size_t count, const Matches& matches) const {
    const __m128i counts = _mm_set1_epi32(static_cast<int>(count));
    for (std::size_t bucket = homeOf(hash);; bucket = after(bucket)) {
      const __m128i numbers = numbersAt(bucket, hash);
      for (unsigned lanes = lanesEqual(_mm_max_epu32(numbers, counts), numbers) ^ 0xFU; lanes != 0;
           lanes &= lanes - 1) {
        const std::size_t number = bytes::load<std::uint32_t>(slots_ + firstSlot(bucket, lanes)) ^ tagOf(hash);
        if (matches(number)) return number;
      }
      if (freeLanes(bucket) != 0) return std::nullopt;
    }
  }

  /// The caller keeps some slots free.
  void add(std::uint64_t hash, std::size_t number) {
    std::size_t bucket = homeOf(hash);
    while (freeLanes(bucket) == 0) bucket = after(bucket);
    const unsigned free = freeLanes(bucket);
    const unsigned preferred = free & (1U << (preferredSlot(hash) % kBucketBytes / kSlotBytes));
    const std::size_t slot = firstSlot(bucket, __builtin_unpredictable(preferred) ? preferred : free);
    bytes::store(memory_.data() + slot, tagOf(hash) ^ static_cast<std::uint32_t>(number));
  }

 private:
  static constexpr std::size_t kBucketBytes = bytes::kVector;
  static constexpr std::size_t kSlotBytes = sizeof(std::uint32_t);

  /// The top bit keeps a used slot from being zero, and a free one from looking like an entry.
  static std::uint32_t tagOf(std::uint64_t hash) { return static_cast<std::uint32_t>(hash) | 0x8000'0000U; }

  static unsigned lanesEqual(__m128i a, __m128i b) {
    return static_cast<unsigned>(_mm_movemask_ps(_mm_castsi128_ps(_mm_cmpeq_epi32(a, b))));
  }
  static std::size_t firstSlot(std::size_t bucket, unsigned lanes) {
    return bucket + (static_cast<std::size_t>(std::countr_zero(lanes)) * kSlotBytes);
  }

  // Slots and buckets are known by their offsets in bytes.
  [[nodiscard]] std::size_t preferredSlot(std::uint64_t hash) const { return (hash >> 32) & offsetMask_; }
  [[nodiscard]] std::size_t homeOf(std::uint64_t hash) const { return preferredSlot(hash) & -kBucketBytes; }
  [[nodiscard]] std::size_t after(std::size_t bucket) const { return (bucket + kBucketBytes) & offsetMask_; }

  [[nodiscard]] __m128i numbersAt(std::size_t bucket, std::uint64_t hash) const {
    return bytes::load<__m128i>(slots_ + bucket) ^ _mm_set1_epi32(static_cast<int>(tagOf(hash)));
  }
  [[nodiscard]] unsigned freeLanes(std::size_t bucket) const {
    return lanesEqual(bytes::load<__m128i>(slots_ + bucket), _mm_setzero_si128());
  }

  const char* slots_;
  std::size_t offsetMask_ = kBucketBytes - kSlotBytes;
  Block memory_;
};

}  // namespace millrace::rt
