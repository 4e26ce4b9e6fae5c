#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <unordered_map>
#include <vector>

#include "runtime/memory/block.h"

namespace millrace::rt {

/// One thread's allocator for a script's strings and containers. It takes no lock, and whatever a failed script left
/// allocated goes with it. Every allocation is followed by kPadding readable bytes.
class Heap {
 public:
  /// What `allocate(bytes)` really gives, so that growing values can use all of it.
  static constexpr std::size_t usableSize(std::size_t bytes) {
    return hasOwnBlock(bytes) ? bytes : std::size_t{1} << classOf(bytes);
  }

  void* allocate(std::size_t bytes) {
    if (!hasOwnBlock(bytes)) [[likely]] {
      FreeCell*& head = free_[classOf(bytes)];
      if (FreeCell* cell = head) [[likely]] {
        head = cell->next;
        return cell;
      }
    }
    return allocateFresh(bytes);
  }

  /// `bytes` is anything from what was asked for to its usable size.
  void free(void* memory, std::size_t bytes) {
    if (hasOwnBlock(bytes)) [[unlikely]] {
      freeLarge(memory);
      return;
    }
    FreeCell*& head = free_[classOf(bytes)];
    auto* cell = static_cast<FreeCell*>(memory);
    cell->next = head;
    head = cell;
  }

  /// Frees everything.
  void clear();

  /// It grows with the most that has been allocated at once.
  [[nodiscard]] std::size_t heldBytes() const { return heldBytes_; }

  /// Where large values come from.
  Allocate allocateLarge = fromPool;

 private:
  struct FreeCell {
    FreeCell* next;
  };

  static constexpr std::size_t kLargestPooled = std::size_t{16} << 10;
  static constexpr bool hasOwnBlock(std::size_t bytes) { return kIsSanitized || bytes > kLargestPooled; }
  /// Sizes round up to a power of two, from 32.
  static constexpr std::size_t classOf(std::size_t bytes) {
    return static_cast<std::size_t>(std::bit_width((bytes - 1) | 31U));
  }

  void* allocateFresh(std::size_t bytes);
  void freeLarge(void* memory);

  std::array<FreeCell*, 16> free_{};
  char* cursor_ = nullptr;
  char* limit_ = nullptr;
  std::size_t heldBytes_ = 0;
  std::vector<Block> slabs_;
  std::unordered_map<void*, Block> large_;
};

}  // namespace millrace::rt
