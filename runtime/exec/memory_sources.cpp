#include "runtime/exec/memory_sources.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "runtime/abi/tuning.h"
#include "runtime/shuffle/record.h"
#include "runtime/shuffle/view_source.h"
#include "runtime/spill/pager.h"

namespace millrace::rt {
namespace {

class RecordSource final : public Source {
 public:
  RecordSource(std::span<const Piece> pieces, std::int64_t firstRow) : pieces_(pieces), rowCount_(firstRow) {}
  std::unique_ptr<Morsel> newMorsel() override { return std::make_unique<RecordMorsel>(*this); }

 private:
  class RecordMorsel final : public Morsel {
   public:
    explicit RecordMorsel(RecordSource& source) : source_(source) {}

    bool claim() override {
      if (isPaged_) setAside({view_.begin, view_.end});
      if (source_.pieces_.empty()) return false;
      const Piece& piece = source_.pieces_.front();
      view_ = {.begin = piece.bytes.begin(), .end = piece.bytes.end(), .part = piece.part};
      isPaged_ = !piece.block->isPooled();
      source_.pieces_ = source_.pieces_.subspan(1);
      return true;
    }
    void load() override { count_ = countRecords({view_.begin, view_.end}); }
    void confirm() override { view_.firstRow = std::exchange(source_.rowCount_, source_.rowCount_ + count_); }
    const void* view() override { return &view_; }
    [[nodiscard]] std::string describe(std::int64_t row) const override { return describeRow(row); }

   private:
    RecordSource& source_;
    RecordsView view_{};
    std::int64_t count_ = 0;
    bool isPaged_ = false;
  };

  std::span<const Piece> pieces_;
  std::int64_t rowCount_;
};

}  // namespace

std::unique_ptr<Source> openItems(ItemsView items) {
  constexpr std::size_t kTypicalRowBytes = 32;
  const auto step = static_cast<std::int64_t>(tuning().morselBytes / kTypicalRowBytes) + 1;
  const auto next = [end = items.end, step, begin = items.begin](ItemsView& view) mutable {
    view = {.begin = begin, .end = std::min(begin + step, end)};
    return std::exchange(begin, view.end) < end;
  };
  return std::make_unique<ViewSource<ItemsView>>(next);
}

std::unique_ptr<Source> openRecords(std::span<const Piece> pieces, std::int64_t firstRow) {
  return std::make_unique<RecordSource>(pieces, firstRow);
}

}  // namespace millrace::rt
