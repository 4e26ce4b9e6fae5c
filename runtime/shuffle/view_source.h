#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "runtime/abi/source.h"

namespace millrace::rt {

[[nodiscard]] inline std::string describeRow(std::int64_t row) {
  return "row " + std::to_string(row + 1) + " of the table";
}

/// A source that has nothing to load: `next` fills in each view in turn, and gives false at the end.
template <typename View>
class ViewSource final : public Source {
 public:
  explicit ViewSource(std::function<bool(View&)> next) : next_(std::move(next)) {}
  std::unique_ptr<Morsel> newMorsel() override { return std::make_unique<ViewMorsel>(*this); }

 private:
  class ViewMorsel final : public Morsel {
   public:
    explicit ViewMorsel(ViewSource& source) : source_(source) {}
    bool claim() override { return source_.next_(view_); }
    const void* view() override { return &view_; }
    [[nodiscard]] std::string describe(std::int64_t row) const override { return describeRow(row); }

   private:
    ViewSource& source_;
    View view_{};
  };

  std::function<bool(View&)> next_;
};

template <typename View>
[[nodiscard]] std::unique_ptr<Source> openOneView(View only) {
  return std::make_unique<ViewSource<View>>([only, isFirst = true](View& view) mutable {
    view = only;
    return std::exchange(isFirst, false);
  });
}

}  // namespace millrace::rt
