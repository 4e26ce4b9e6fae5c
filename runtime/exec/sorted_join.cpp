#include "runtime/exec/sorted_join.h"

#include <algorithm>
#include <utility>

#include "runtime/exec/memory_sources.h"
#include "runtime/exec/origins.h"
#include "runtime/shuffle/record.h"
#include "runtime/shuffle/record_sorter.h"
#include "runtime/spill/budget.h"

namespace millrace::rt {
namespace {

// A side's record is keyed by a flag and its key, or if that is null by its rank. It holds its rank and the record that
// generated code wrote. A pair's is keyed by the rank of its first record, and holds a byte of flags and the records.

/// Ranks order a side's rows, with all of the right after the left.
constexpr std::uint64_t kRightRank = std::uint64_t{1} << 63;
constexpr char kHasLeft = 1;
constexpr char kHasRight = 2;

std::string_view whole(const char* record) {
  return record == nullptr ? "" : std::string_view(record, partsOf(record).size);
}
char* put(char* to, std::string_view bytes) { return std::ranges::copy(bytes, to).out; }

void mark(Task& task, std::string_view records, std::uint64_t side) {
  forEachRecord(records, [&](const char* record) {
    const auto [key, size] = partsOf(record);
    const std::uint64_t rank = std::byteswap(side + static_cast<std::uint64_t>(task.position++));
    const auto bound = static_cast<std::int64_t>(1 + key.size() + (2 * sizeof rank) + size);
    char* keyEnd = bytes::store(rt_record_begin(task, bound), key.empty());
    keyEnd = key.empty() ? bytes::store(keyEnd, rank) : put(keyEnd, key);
    rt_record_end(task, bound, keyEnd, put(bytes::store(keyEnd, rank), {record, size}));
  });
}

const char* rankOf(const char* marked) { return rt_record_payload(marked); }
const char* recordOf(const char* marked) { return marked == nullptr ? nullptr : rankOf(marked) + sizeof kRightRank; }
bool isRight(const char* marked) { return bytes::loadOrdered(rankOf(marked)) >= kRightRank; }

void writePair(Task& task, const char* left, const char* right) {
  const std::string_view first = whole(recordOf(left));
  const std::string_view second = whole(recordOf(right));
  const auto bound = static_cast<std::int64_t>(sizeof kRightRank + 1 + first.size() + second.size());
  char* keyEnd = put(rt_record_begin(task, bound), {rankOf(left != nullptr ? left : right), sizeof kRightRank});
  *keyEnd = static_cast<char>((left != nullptr ? kHasLeft : 0) | (right != nullptr ? kHasRight : 0));
  rt_record_end(task, bound, keyEnd, put(put(keyEnd + 1, first), second));
}

/// The right records of a key come first, as they were added first.
void pairGroup(Task& task, std::span<const char* const> group, JoinKind kind, bool keepsRight) {
  const std::span rights(group.begin(), std::ranges::partition_point(group, isRight));
  const std::span lefts = group.subspan(rights.size());
  const bool onlyFilters = kind == JoinKind::Semi || kind == JoinKind::Anti;
  const bool isAlone = rights.empty() ? keepsUnmatchedLeft(kind) : kind == JoinKind::Semi;
  for (const char* left : lefts) {
    if (isAlone) writePair(task, left, nullptr);
    for (const char* right : rights.first(onlyFilters ? 0 : rights.size())) writePair(task, left, right);
  }
  for (const char* right : rights.first(keepsRight && lefts.empty() ? rights.size() : 0))
    writePair(task, nullptr, right);
}

/// Sorted pairs as JoinedViews.
class PairSource final : public Source {
 public:
  explicit PairSource(Source& sorted) : sorted_(sorted) {}
  std::unique_ptr<Morsel> newMorsel() override { return std::make_unique<PairMorsel>(sorted_.newMorsel()); }

 private:
  class PairMorsel final : public Morsel {
   public:
    explicit PairMorsel(std::unique_ptr<Morsel> sorted) : sorted_(std::move(sorted)) {}

    bool claim() override { return sorted_->claim(); }
    const void* view() override {
      const auto& sorted = *static_cast<const SortedView*>(sorted_->view());
      const auto pairs = scratchIn<JoinPair>(pairs_, static_cast<std::size_t>(sorted.count));
      for (std::size_t i = 0; i < pairs.size(); ++i) {
        const char* flags = rt_record_payload(sorted.records[i]);
        const char* left = (*flags & kHasLeft) != 0 ? flags + 1 : nullptr;
        pairs[i] = {.left = left, .right = (*flags & kHasRight) != 0 ? flags + 1 + whole(left).size() : nullptr};
      }
      view_ = {.pairs = pairs.data(), .count = sorted.count};
      return &view_;
    }
    [[nodiscard]] std::string describe(std::int64_t /*row*/) const override { return "a row of the join"; }
    [[nodiscard]] BadRow locate(std::int64_t row) const override {
      return remembersOrigin(row) ? Origins::decode(originOf(row)) : Morsel::locate(row);
    }
    [[nodiscard]] bool remembersOrigin(std::int64_t row) const override { return originOf(row) != nullptr; }

   private:
    [[nodiscard]] const char* originOf(std::int64_t row) const {
      const char* left = view_.pairs[row].left;
      return left == nullptr ? nullptr : bytes::load<const char*>(rt_record_next(left) - sizeof left);
    }

    std::unique_ptr<Morsel> sorted_;
    Block pairs_;
    JoinedView view_{};
  };

  Source& sorted_;
};

auto givingTo(const TakePiece& take) {
  return [&take](MorselOutput output) {
    for (Piece& piece : output.pieces) take(std::move(piece));
    return true;
  };
}

}  // namespace

void markRightSide(std::span<const Piece> right, Workers& workers, Progress progress, const TakePiece& take) {
  const auto markRight = [](Task& task, const void* view) {
    const auto& records = *static_cast<const RecordsView*>(view);
    mark(task, {records.begin, records.end}, kRightRank);
  };
  runStage(*openRecords(right), workers, {.run = markRight, .deliver = givingTo(take)}, progress);
}

void markLeftSide(Task& task) {
  for (const Piece& piece : task.output.take()) mark(task, piece.bytes, 0);
}

void pairUp(SpillingShuffle& sides, JoinKind kind, bool isLeftWhole, Workers& workers, const TakePiece& take) {
  const auto pairGroups = [&](Task& task, const void* view) {
    const auto& sorted = *static_cast<const SortedView*>(view);
    for (std::int64_t begin = 0, end = 0; begin < sorted.count; begin = end) {
      end = rt_group_end(sorted, begin, std::ssize(partsOf(sorted.records[begin]).key));
      pairGroup(task, {sorted.records + begin, sorted.records + end}, kind, isLeftWhole && keepsUnmatchedRight(kind));
    }
  };
  if (crowdsNextStage()) sides.spill();
  sides.group(nullptr, [&](Source& source) {
    runStage(source, workers, {.run = pairGroups, .deliver = givingTo(take)});
    return true;
  });
}

void sortPairs(SpillingShuffle& pairs, const SpillingShuffle::Consume& consume) {
  if (crowdsNextStage()) pairs.spill();
  pairs.sort([&](Source& source) {
    PairSource joined(source);
    return consume(joined);
  });
}

}  // namespace millrace::rt
