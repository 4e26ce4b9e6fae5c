#include "runtime/join/join_table.h"

#include <utility>

#include "runtime/join/join_entries.h"
#include "runtime/join/join_index.h"
#include "runtime/join/join_side.h"

namespace millrace::rt {

JoinTable::JoinTable(std::vector<Piece> right, JoinKind kind, const Allocate& allocate)
    : prefix_(keepsUnmatchedRight(kind) ? join::kMarkingPrefix : join::kPlainPrefix) {
  const std::size_t partitions = join::partitionsFor(totalBytes(right));
  JoinSide side(std::move(right), partitions * join::kSamplesPerPartition);
  if (keepsUnmatchedRight(kind)) {
    marks_ = std::make_unique<MatchMarks>(side, allocate);
    markOfRow_ = marks_->data();
  }
  join::Entries entries = join::dealEntries(std::move(side), partitions, prefix_, allocate);
  directory_ = join::indexEntries(entries, buckets_, allocate);
  entries_ = std::move(entries.block);
}

JoinTable::~JoinTable() = default;

std::unique_ptr<Source> JoinTable::unmatched() const {
  return pairSource(marks_ ? marks_->unmatched() : std::vector<PairBatch>());
}

const char* JoinTable::firstDisplaced(std::uint64_t hash) const {
  for (std::size_t at = directory_.homeOf(hash);
       directory_.buckets[at].displaced & join::Bucket::displacedBitOf(hash);) {
    at = directory_.after(at);
    const join::Bucket& bucket = directory_.buckets[at];
    if (const unsigned slots = bucket.slotsWith(join::Bucket::tagOf(hash))) return chainAt(bucket, slots);
  }
  return nullptr;
}

}  // namespace millrace::rt
