#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/abi/linkage.h"
#include "runtime/abi/source.h"
#include "runtime/join/join.h"
#include "runtime/join/join_layout.h"
#include "runtime/memory/block_writer.h"
#include "runtime/shuffle/record.h"
#include "runtime/values/look_ahead.h"

namespace millrace::rt {

class MatchMarks;

/// The right side of a join, which all threads probe at once. A miss reads one cache line, and a hit reads that line
/// and then its records one after another. join_layout.h has the layout.
class JoinTable {
 public:
  /// Works in parallel, in the caller's TBB arena. It copies the records, and keeps the pieces only for `unmatched`.
  JoinTable(std::vector<Piece> right, JoinKind kind, const Allocate& allocate = fromPool);
  JoinTable(const JoinTable&) = delete;
  JoinTable& operator=(const JoinTable&) = delete;
  ~JoinTable();

  /// After probing: JoinedViews of the records that were never marked, null keys included, in input order and with
  /// `left` null. There are none unless the join is Right or Outer. The source may outlive the table.
  [[nodiscard]] std::unique_ptr<Source> unmatched() const;

  [[nodiscard, gnu::always_inline]] const join::Bucket& homeOf(std::uint64_t hash) const {
    return directory_.buckets[directory_.homeOf(hash)];
  }

  [[nodiscard, gnu::always_inline]] const char* first(std::uint64_t hash) const {
    const join::Bucket& bucket = homeOf(hash);
    if (const unsigned slots = bucket.slotsWith(join::Bucket::tagOf(hash))) return chainAt(bucket, slots);
    if (bucket.displaced & join::Bucket::displacedBitOf(hash)) [[unlikely]]
      return firstDisplaced(hash);
    return nullptr;
  }

  /// Whether it is too large for a core's cache.
  [[nodiscard, gnu::always_inline]] bool isLarge() const { return directory_.size >= (1 << 11); }

  [[gnu::always_inline]] void prefetchRecords(std::uint64_t hash) const {
    const join::Bucket& bucket = homeOf(hash);
    const unsigned slots = bucket.slotsWith(join::Bucket::tagOf(hash));
    const std::size_t offset =
        bucket.offsetAt(static_cast<std::size_t>(std::countr_zero(slots)) % join::Bucket::kSlots);
    // A record may well end in the next line.
    const char* record = entries_.data() + (slots == 0 ? 0 : offset);
    __builtin_prefetch(record - 1);
    __builtin_prefetch(record + 40);
  }

  [[nodiscard, gnu::always_inline]] const char* next(const char* record) const {
    return flagsOf(record) & join::kChainGoesOn ? rt_record_next(record) + prefix_ : nullptr;
  }

  [[gnu::always_inline]] void mark(const char* record) const {
    // Only a record's first match writes, so a hot record's line stays shared.
    const char flags = flagsOf(record);
    if (flags & join::kMarked) return;
    __atomic_store_n(const_cast<char*>(record) - 1, flags | join::kMarked, __ATOMIC_RELAXED);
    __atomic_store_n(markOfRow_ + bytes::load<std::uint64_t>(record - join::kMarkingPrefix), 1, __ATOMIC_RELAXED);
  }

 private:
  [[gnu::always_inline]] static char flagsOf(const char* record) {
    return __atomic_load_n(record - 1, __ATOMIC_RELAXED);
  }

  [[nodiscard, gnu::always_inline]] const char* chainAt(const join::Bucket& bucket, unsigned slots) const {
    const char* record = entries_.data() + bucket.offsetAt(static_cast<std::size_t>(std::countr_zero(slots)));
    // Lets the caller's test for null fold into the test for a tag.
    __builtin_assume(record != nullptr);
    return record;
  }
  [[nodiscard, gnu::pure]] const char* firstDisplaced(std::uint64_t hash) const;

  join::Directory directory_;
  std::size_t prefix_;
  Block entries_;
  Block buckets_;
  std::unique_ptr<MatchMarks> marks_;
  std::uint8_t* markOfRow_ = nullptr;
};

/// The first record that may have a key with this hash, or null. The caller compares the keys, which seldom differ.
MR_INLINE const char* rt_join_first(const JoinTable& table, std::uint64_t hash) { return table.first(hash); }

/// The candidate after `record`, or null. The records of one key come in input order.
MR_INLINE const char* rt_join_next(const JoinTable& table, const char* record) { return table.next(record); }

/// Notes that a candidate matched. Only for Right and Outer joins.
MR_INLINE void rt_join_mark(const JoinTable& table, const char* record) { table.mark(record); }

MR_INLINE bool rt_join_is_large(const JoinTable* table) { return table != nullptr && table->isLarge(); }
MR_INLINE void rt_join_look_ahead(const JoinTable& table, LookAhead& ahead, std::uint64_t hash) {
  ahead.push(hash);
  __builtin_prefetch(&table.homeOf(hash));
  table.prefetchRecords(ahead.pushedBefore(LookAhead::kRowsAhead / 2));
}

}  // namespace millrace::rt
