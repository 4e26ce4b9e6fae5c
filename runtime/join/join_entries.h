#pragma once

// The first step in building a JoinTable: its records become entries, in partitions that fit the cache.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/join/join_side.h"
#include "runtime/memory/block.h"
#include "runtime/shuffle/record.h"

namespace millrace::rt::join {

/// Enough to spot a key that outweighs the rest of its partition many times over.
inline constexpr std::size_t kSamplesPerPartition = 4;

[[gnu::always_inline]] inline std::uint64_t hashOf(const char* record) {
  return bytes::load<std::uint64_t>(rt_record_payload(record));
}

struct Entries {
  /// The entries whose hashes start alike, as offsets in the block. Each of its two areas is in input order.
  struct Partition {
    /// Entries of any hash, each a chain of its own so far.
    std::size_t begin;
    /// Entries of the partition's most frequent hash, which are one chain already. So however hot a key is, no thread
    /// has to go through its records alone.
    std::size_t hotBegin;
    std::size_t end;
  };

  Block block;
  std::vector<Partition> partitions;
  std::size_t prefix;
  /// At least the number of entries.
  std::size_t rows;
};

[[nodiscard]] std::size_t partitionsFor(std::size_t bytes);

/// Copies the records whose keys are not null, in parallel, and lets go of each part once it is copied.
[[nodiscard]] Entries dealEntries(JoinSide side, std::size_t partitions, std::size_t prefix, const Allocate& allocate);

}  // namespace millrace::rt::join
