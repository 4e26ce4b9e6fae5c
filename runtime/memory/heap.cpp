#include "runtime/memory/heap.h"

#include <utility>

namespace millrace::rt {

void* Heap::allocateFresh(std::size_t bytes) {
  if (bytes > kLargestPooled) {
    Block block = allocateLarge(bytes);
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

void Heap::freeLarge(void* memory) { heldBytes_ -= large_.extract(memory).mapped().size(); }

void Heap::clear() {
  free_ = {};
  cursor_ = limit_ = nullptr;
  heldBytes_ = 0;
  slabs_.clear();
  large_.clear();
}

}  // namespace millrace::rt
