#pragma once

// How a JoinTable lies in memory: buckets of one cache line, whose slots lead to chains of entries.
//
// An entry is a right record after a prefix: its row number if the join marks matches, and then a byte of flags.
// A chain is adjacent entries. It holds all the records of a key, in input order, and very seldom those of another.

#include <emmintrin.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "runtime/join/scale_hash.h"
#include "runtime/shuffle/bytes.h"

namespace millrace::rt::join {

/// The flags in the byte before a record.
inline constexpr char kChainGoesOn = 1;
inline constexpr char kMarked = 2;

inline constexpr std::size_t kPlainPrefix = 1;
inline constexpr std::size_t kMarkingPrefix = 1 + sizeof(std::uint64_t);

/// The top bits of a hash pick its bucket, and the bottom bits are its tag there. All-zero bytes are an empty bucket.
struct alignas(kCacheLine) Bucket {
  static constexpr unsigned kSlots = 8;
  static constexpr std::size_t kOffsetBytes = 5;

  std::array<std::uint16_t, kSlots> tags;
  /// Where each chain's first record is among the entries.
  std::array<char, kSlots * kOffsetBytes> offsets;
  /// One bit of each hash that found the bucket full and went on to the next, so that other hashes need not follow.
  std::uint64_t displaced;

  static constexpr std::uint16_t kFreeTag = 0;
  [[gnu::always_inline]] static std::uint16_t tagOf(std::uint64_t hash) {
    return static_cast<std::uint16_t>(hash | 0x8000U);
  }
  [[gnu::always_inline]] static std::uint64_t displacedBitOf(std::uint64_t hash) {
    return std::uint64_t{1} << (hash % 64);
  }

  /// A bit for each slot that has the tag.
  [[nodiscard, gnu::always_inline]] unsigned slotsWith(std::uint16_t tag) const {
    const __m128i equal = _mm_cmpeq_epi16(std::bit_cast<__m128i>(tags), _mm_set1_epi16(static_cast<short>(tag)));
    return static_cast<unsigned>(_mm_movemask_epi8(_mm_packs_epi16(equal, _mm_setzero_si128())));
  }
  [[nodiscard, gnu::always_inline]] std::size_t offsetAt(std::size_t slot) const {
    const char* first = reinterpret_cast<const char*>(this) + offsetof(Bucket, offsets);
    return bytes::load<std::uint64_t>(first + (slot * kOffsetBytes)) & ((std::uint64_t{1} << (8 * kOffsetBytes)) - 1);
  }
  void setOffset(std::size_t slot, std::size_t offset) {
    std::memcpy(&offsets[slot * kOffsetBytes], &offset, kOffsetBytes);
  }
};

/// The buckets, in equal partitions. A search wraps round within its partition, so each can be built by one thread.
struct Directory {
  Bucket* buckets = nullptr;
  std::size_t size = 0;
  std::size_t partitionSize = 0;

  [[nodiscard, gnu::always_inline]] std::size_t homeOf(std::uint64_t hash) const { return scaleHash(hash, size); }
  [[nodiscard]] std::size_t after(std::size_t bucket) const {
    return (bucket + 1) % partitionSize == 0 ? bucket + 1 - partitionSize : bucket + 1;
  }
};

}  // namespace millrace::rt::join
