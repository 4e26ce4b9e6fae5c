#include "runtime/exec/memory_sources.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "runtime/abi/tuning.h"

namespace millrace::rt {
namespace {

/// A source that has nothing to load: `next` fills in each view in turn, and gives false at the end.
template <typename View>
class ViewSource final : public Source {
 public:
  using Describe = std::string (*)(std::int64_t row);

  ViewSource(std::function<bool(View&)> next, Describe describe) : next_(std::move(next)), describe_(describe) {}

  std::unique_ptr<Morsel> newMorsel() override { return std::make_unique<ViewMorsel>(*this); }

 private:
  class ViewMorsel final : public Morsel {
   public:
    explicit ViewMorsel(ViewSource& source) : source_(source) {}
    bool claim() override { return source_.next_(view_); }
    const void* view() override { return &view_; }
    [[nodiscard]] std::string describe(std::int64_t row) const override { return source_.describe_(row); }

   private:
    ViewSource& source_;
    View view_{};
  };

  std::function<bool(View&)> next_;
  Describe describe_;
};

}  // namespace

std::unique_ptr<Source> openItems(std::int64_t count) {
  constexpr std::size_t kTypicalRowBytes = 32;
  const auto step = static_cast<std::int64_t>(tuning().morselBytes / kTypicalRowBytes) + 1;
  const auto next = [count, step, begin = std::int64_t{0}](ItemsView& view) mutable {
    view = {.begin = begin, .end = std::min(begin + step, count)};
    return std::exchange(begin, view.end) < count;
  };
  return std::make_unique<ViewSource<ItemsView>>(
      next, [](std::int64_t row) { return "row " + std::to_string(row + 1) + " of the table"; });
}

std::unique_ptr<Source> openRecords(std::span<const Piece> pieces) {
  const auto next = [pieces](RecordsView& view) mutable {
    if (pieces.empty()) return false;
    view = {.begin = pieces.front().bytes.begin(), .end = pieces.front().bytes.end()};
    pieces = pieces.subspan(1);
    return true;
  };
  return std::make_unique<ViewSource<RecordsView>>(next, [](std::int64_t /*row*/) { return std::string(); });
}

}  // namespace millrace::rt
