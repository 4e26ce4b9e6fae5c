#include "runtime/shuffle/top_k.h"

#include <memory>
#include <span>
#include <utility>

#include "runtime/shuffle/record.h"

namespace millrace::rt {

/// Records to choose among, each with the word that settles most comparisons.
class TopK::Candidates {
 public:
  explicit Candidates(Block& scratch) : scratch_(scratch) {}

  [[nodiscard]] std::size_t count() const { return count_; }

  void add(const char* record) {
    if ((count_ + 1) * sizeof(Item) > scratch_.size()) [[unlikely]] {
      Block larger(2 * (count_ + 1) * sizeof(Item));
      std::ranges::copy(items(), reinterpret_cast<Item*>(larger.data()));
      scratch_ = std::move(larger);
    }
    ++count_;
    items().back() = {.word = firstWordOf(partsOf(record).key), .record = record};
  }

  /// Drops those that are greater than all of the last `count`.
  void dropBeyondLast(std::size_t count) {
    const Item bound = std::ranges::max(items().last(count), isLess);
    count_ -= std::ranges::remove_if(items(), [&](const Item& item) { return isLess(bound, item); }).size();
  }

  /// Returns the greatest key that is left.
  std::string_view keepSmallest(std::size_t count) {
    std::ranges::nth_element(items(), items().begin() + (count - 1), isLess);
    count_ = count;
    return partsOf(items().back().record).key;
  }

  /// The records in a block of their own.
  [[nodiscard]] Piece copy() const {
    std::size_t size = 0;
    for (const Item& item : items()) size += partsOf(item.record).size;
    const auto block = std::make_shared<Block>(size);
    char* cursor = block->data();
    for (const Item& item : items()) cursor = bytes::copy(cursor, item.record, partsOf(item.record).size);
    return {.block = block, .bytes = {block->data(), size}};
  }

 private:
  struct Item {
    std::uint64_t word;
    const char* record;
  };

  static bool isLess(const Item& a, const Item& b) {
    if (a.word != b.word) return a.word < b.word;
    // No key is a prefix of another, so they differ within the shorter, unless they are one and the same.
    const std::string_view left = partsOf(a.record).key;
    const char* right = partsOf(b.record).key.begin();
    const std::size_t same = bytes::mismatch(left.begin(), right, left.size());
    return same < left.size() && static_cast<unsigned char>(left[same]) < static_cast<unsigned char>(right[same]);
  }

  [[nodiscard]] std::span<Item> items() const { return {reinterpret_cast<Item*>(scratch_.data()), count_}; }

  Block& scratch_;
  std::size_t count_ = 0;
};

TopK::TopK(std::int64_t k) : k_(static_cast<std::size_t>(std::max<std::int64_t>(k, 0))) {
  if (k_ == 0) {
    boundWord_ = 0;
    bound_ = "";
  }
}

void TopK::absorb(std::vector<Piece> records) {
  Candidates candidates(scratch_);
  for (const Piece& piece : records) {
    forEachRecord(piece.bytes, [&](const char* record) {
      if (admits(partsOf(record).key)) candidates.add(record);
    });
  }
  // Where rows come best last, as the latest of a log do, the last `k` alone give a bound that the rest fall short of.
  if (candidates.count() > 2 * k_ && k_ != 0) candidates.dropBeyondLast(k_);
  if (candidates.count() == 0) return;
  if (keptCount_ + candidates.count() >= (bound_ ? 2 * k_ : k_)) {
    prune(candidates);
  } else {
    kept_.push_back(candidates.copy());
    keptCount_ += candidates.count();
    keptBytes_ += kept_.back().bytes.size();
  }
  records.clear();
}

std::vector<Piece> TopK::take() {
  Candidates none(scratch_);
  if (keptCount_ > k_) prune(none);
  keptCount_ = keptBytes_ = 0;
  return std::exchange(kept_, {});
}

bool TopK::isBelowBound(std::string_view key) const { return !bound_ || key < *bound_; }

void TopK::prune(Candidates& candidates) {
  for (const Piece& piece : kept_) forEachRecord(piece.bytes, [&](const char* record) { candidates.add(record); });
  const std::string_view greatest = candidates.keepSmallest(k_);
  boundWord_ = firstWordOf(greatest);
  bound_ = greatest;
  kept_ = {candidates.copy()};
  keptCount_ = k_;
  keptBytes_ = kept_.back().bytes.size();
}

}  // namespace millrace::rt
