#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "runtime/memory/sanitizer.h"

namespace millrace::rt {

/// Every buffer that can hold a string or a record has this many addressable bytes after its end, so that vector
/// loads and stores need no tail loop.
inline constexpr std::size_t kPadding = 64;
inline constexpr std::size_t kCacheLine = 64;

/// One huge page.
inline constexpr std::size_t kBlockBytes = std::size_t{2} << 20;

/// A large buffer from the process's one pool. All memory that grows with the data is held in these.
/// Freed standard blocks are reused, because the kernel is slow to hand out fresh pages.
class Block {
 public:
  static constexpr std::size_t kStandardSize = kBlockBytes - kPadding;

  Block() = default;
  /// At least `size` bytes and then kPadding, aligned to 64, with any contents. Past memoryLimit(), and for one
  /// of up to the standard size overdraftBytes() more, std::bad_alloc.
  explicit Block(std::size_t size);
  /// Memory from elsewhere, which has kPadding after it, and which `owner` frees.
  Block(char* data, std::size_t size, std::shared_ptr<void> owner)
      : data_(data), size_(size), owner_(std::move(owner)) {}
  Block(Block&& other) noexcept;
  Block& operator=(Block&& other) noexcept;
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block();

  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// For a block whose parts are handed out one by one, each of which is then unpoisoned with its padding.
  void poisonAll() const { poison(data_, size_ + kPadding); }

  [[nodiscard]] bool isPooled() const { return owner_ == nullptr; }

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0;
  std::shared_ptr<void> owner_;
};

/// Rows are spilled well before the limit, but spilling takes blocks before it frees any, and other threads go on
/// meanwhile. How many they take depends on timing, which must not decide whether a job succeeds.
[[nodiscard]] std::size_t overdraftBytes();

/// The bytes of all the pool's Blocks.
[[nodiscard]] std::size_t memoryInUse();

/// The most that it has been since the last call.
[[nodiscard]] std::size_t takePeakMemory();

/// While it lives, an allocation on its thread that would fail first calls `makeRoom`, which must allocate no Block.
class LastResort {
 public:
  explicit LastResort(std::function<void()> makeRoom);
  LastResort(const LastResort&) = delete;
  LastResort& operator=(const LastResort&) = delete;
  ~LastResort();

 private:
  std::function<void()> outer_;
};

/// Gives a Block of at least that size, from the pool or from elsewhere.
using Allocate = std::function<Block(std::size_t)>;
[[nodiscard]] inline Block fromPool(std::size_t size) { return Block(size); }

}  // namespace millrace::rt
