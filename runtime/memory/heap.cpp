#include "runtime/memory/heap.h"

#include <algorithm>
#include <cassert>
#include <span>
#include <utility>

namespace millrace::rt {
namespace {

/// A value's padding is its neighbours, so it may only be read. The sanitizer cannot tell reading from writing, but a
/// change to this filling can.
constexpr char kFilling = '\xA5';

std::span<char> paddingOf(const Block& block) { return {block.data() + block.size(), kPadding}; }

}  // namespace

void* Heap::allocateFresh(std::size_t bytes) {
  if (hasOwnBlock(bytes)) {
    Block block = bytes > kLargestPooled ? allocateLarge(bytes) : Block(bytes);
    if (kIsSanitized) std::ranges::fill(paddingOf(block), kFilling);
    heldBytes_ += block.size();
    void* memory = block.data();
    large_.emplace(memory, std::move(block));
    return memory;
  }
  const std::size_t size = usableSize(bytes);
  if (static_cast<std::size_t>(limit_ - cursor_) < size) {
    // Most tasks keep a handful of values alive, and never need a second slab.
    const Block& slab = slabs_.emplace_back(slabs_.empty() ? 4 * kLargestPooled : Block::kStandardSize);
    heldBytes_ += slab.size();
    cursor_ = slab.data();
    limit_ = cursor_ + slab.size();
  }
  return std::exchange(cursor_, cursor_ + size);
}

void Heap::freeLarge(void* memory) {
  const Block block = std::move(large_.extract(memory).mapped());
  if (kIsSanitized) assert(std::ranges::count(paddingOf(block), kFilling) == kPadding && "written past its end");
  heldBytes_ -= block.size();
}

void Heap::clear() {
  free_ = {};
  cursor_ = limit_ = nullptr;
  heldBytes_ = 0;
  slabs_.clear();
  large_.clear();
}

}  // namespace millrace::rt
