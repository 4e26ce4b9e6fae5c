#include "runtime/spill/huge_group.h"

#include <tbb/parallel_for.h>

#include "runtime/shuffle/range_shuffle.h"
#include "runtime/shuffle/record.h"
#include "runtime/shuffle/view_source.h"

namespace millrace::rt {

void HugeGroup::add(std::vector<Piece> records) {
  const std::unique_ptr<Source> source = sortByRange(std::move(records));
  std::vector<std::unique_ptr<Morsel>> morsels;
  while (morsels.emplace_back(source->newMorsel())->claim()) {
  }
  const std::size_t first = parts_.size();
  parts_.resize(first + morsels.size() - 1);
  tbb::parallel_for(first, parts_.size(), [&](std::size_t i) {
    const std::unique_ptr<Morsel> morsel = std::move(morsels[i - first]);
    const auto& view = *static_cast<const SortedView*>(morsel->view());
    const std::span sorted(view.records, static_cast<std::size_t>(view.count));
    std::size_t size = 0;
    for (const char* record : sorted) size += partsOf(record).size;
    const auto block = std::make_shared<Block>(size);
    for (char* end = block->data(); const char* record : sorted) end = bytes::copy(end, record, partsOf(record).size);
    parts_[i] = {.piece = {.block = block, .bytes = {block->data(), size}}, .count = view.count};
    pager_.pageOut(parts_[i].piece);
  });
}

std::unique_ptr<Source> HugeGroup::open() {
  std::vector<std::int64_t> starts{0};
  for (const Part& part : parts_) starts.push_back(starts.back() + part.count);
  list_ = pager_.allocate(static_cast<std::size_t>(starts.back()) * sizeof(const char*));
  auto* const records = reinterpret_cast<const char**>(list_.data());
  tbb::parallel_for(0UZ, parts_.size(), [&](std::size_t i) {
    const char** next = records + starts[i];
    forEachRecord(parts_[i].piece.bytes, [&](const char* record) { *next++ = record; });
    setAside(parts_[i].piece.bytes);
    setAside({reinterpret_cast<const char*>(records + starts[i]), reinterpret_cast<const char*>(next)});
  });
  return openOneView(SortedView{.records = records, .count = starts.back(), .isOneGroup = 1});
}

}  // namespace millrace::rt
