#include "runtime/values/list_sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <utility>

namespace millrace::rt {
namespace {

struct Ranked {
  std::int64_t rank;
  const char* item;
};

constexpr std::size_t kFewItems = 24;

void insertionSort(std::span<Ranked> items) {
  for (std::size_t i = 1; i < items.size(); ++i) {
    const Ranked next = items[i];
    std::size_t gap = i;
    for (; gap > 0 && next.rank < items[gap - 1].rank; --gap) items[gap] = items[gap - 1];
    items[gap] = next;
  }
}

/// Leaves each item in a run of at most kFewItems, or of equal ranks, with the runs in order. Stable.
/// Buckets divide the range of ranks that is present, so each level of recursion uses up at least five bits.
void distribute(std::span<Ranked> items, std::span<Ranked> spare) {
  constexpr int kMostBits = 12;
  const auto [low, high] = std::ranges::minmax(items, {}, &Ranked::rank);
  const auto offset = [base = static_cast<std::uint64_t>(low.rank)](const Ranked& each) {
    return static_cast<std::uint64_t>(each.rank) - base;
  };
  if (offset(high) == 0) return;
  const int bits = std::min(std::bit_width(items.size()), kMostBits);
  const int shift = std::max(std::bit_width(offset(high)) - bits, 0);

  std::array<std::size_t, std::size_t{1} << kMostBits> table;
  const std::span ends = std::span(table).first((offset(high) >> shift) + 1);
  std::ranges::fill(ends, 0);
  for (const Ranked& each : items) ++ends[offset(each) >> shift];
  std::size_t total = 0;
  for (std::size_t& end : ends) total += std::exchange(end, total);
  for (const Ranked& each : items) spare[ends[offset(each) >> shift]++] = each;
  std::ranges::copy(spare.first(items.size()), items.begin());

  std::size_t begin = 0;
  for (const std::size_t end : ends) {
    if (end - begin > kFewItems) distribute(items.subspan(begin, end - begin), spare);
    begin = end;
  }
}

}  // namespace

void rt_list_sort(Task& task, List*& list, const ItemType& type, std::int64_t (*rank)(Task&, const void*),
                  bool (*less)(Task&, const void*, const void*)) {
  const auto count = static_cast<std::size_t>(list->size);
  const auto size = static_cast<std::size_t>(type.size);
  if (count < 2) return;
  rt_list_make_unique(task, list, type);
  const std::size_t bytes = count * ((2 * sizeof(Ranked)) + size);
  auto* memory = static_cast<Ranked*>(task.heap.allocate(bytes));
  const std::span order(memory, count);
  char* unsorted = static_cast<char*>(std::memcpy(memory + 2 * count, list->items(), count * size));
  for (std::size_t i = 0; i < count; ++i)
    order[i] = {.rank = rank(task, unsorted + i * size), .item = unsorted + i * size};

  if (count > kFewItems) distribute(order, {memory + count, count});
  insertionSort(order);
  for (auto run = order.begin(); less != nullptr && run != order.end();) {
    const auto end = std::find_if(run, order.end(), [&](const Ranked& each) { return each.rank != run->rank; });
    const auto byItem = [&](const Ranked& a, const Ranked& b) { return less(task, a.item, b.item); };
    if (!std::is_sorted(run, end, byItem)) std::stable_sort(run, end, byItem);
    run = end;
  }

  char* out = list->items();
  for (const Ranked& each : order) {
    // A copy of a known size needs no call.
    size == sizeof(std::int64_t) ? std::memcpy(out, each.item, sizeof(std::int64_t))
                                 : std::memcpy(out, each.item, size);
    out += size;
  }
  task.heap.free(memory, bytes);
}

}  // namespace millrace::rt
