#include "runtime/join/pair_source.h"

#include <algorithm>
#include <utility>

#include "runtime/abi/tuning.h"
#include "runtime/shuffle/record_sorter.h"

namespace millrace::rt {
namespace {

class PairSource final : public Source {
 public:
  explicit PairSource(std::vector<PairBatch> batches) : batches_(std::move(batches)) {}

  std::unique_ptr<Morsel> newMorsel() override { return std::make_unique<PairMorsel>(*this); }

 private:
  /// Pairs `[skip, skip + count)` of a batch.
  struct Claim {
    std::size_t batch = 0;
    std::size_t skip = 0;
    std::size_t count = 0;
    std::size_t firstRow = 0;
  };

  class PairMorsel final : public Morsel {
   public:
    explicit PairMorsel(PairSource& source) : source_(source) {}

    bool claim() override {
      claim_ = source_.claimNext();
      return claim_.count != 0;
    }

    const void* view() override {
      const auto pairs = scratchIn<JoinPair>(pairs_, claim_.count);
      source_.batches_[claim_.batch].fill(claim_.skip, pairs);
      view_ = {.pairs = pairs.data(), .count = std::ssize(pairs)};
      return &view_;
    }

    [[nodiscard]] std::string describe(std::int64_t row) const override {
      return "row " + std::to_string(claim_.firstRow + static_cast<std::size_t>(row) + 1) +
             " of the right rows that have no match";
    }

   private:
    PairSource& source_;
    Claim claim_;
    Block pairs_;
    JoinedView view_{};
  };

  Claim claimNext() {
    last_.firstRow += last_.count;
    last_.skip += std::exchange(last_.count, 0);
    for (; last_.batch < batches_.size(); ++last_.batch, last_.skip = 0) {
      last_.count = std::min(batches_[last_.batch].count - last_.skip, mostPairs_);
      if (last_.count != 0) break;
    }
    return last_;
  }

  std::vector<PairBatch> batches_;
  /// About as many as a morsel can hold records, so that skipping to a pair costs no more than making those after it.
  std::size_t mostPairs_ = (tuning().morselBytes / 8) + 1;
  Claim last_;
};

}  // namespace

std::unique_ptr<Source> pairSource(std::vector<PairBatch> batches) {
  return std::make_unique<PairSource>(std::move(batches));
}

}  // namespace millrace::rt
