#pragma once

#include <cstddef>
#include <memory>

namespace millrace::rt {

/// Every buffer that can hold a string or a record has this many addressable bytes after its end, so that vector
/// loads and stores need no tail loop.
inline constexpr std::size_t kPadding = 64;

/// One huge page.
inline constexpr std::size_t kBlockBytes = std::size_t{2} << 20;

/// A large buffer from the process's one pool. All memory that grows with the data is held in these.
/// Freed standard blocks are reused, because the kernel is slow to hand out fresh pages.
class Block {
 public:
  static constexpr std::size_t kStandardSize = kBlockBytes - kPadding;

  Block() = default;
  /// At least `size` bytes and then kPadding, aligned to 64, with any contents. Past memoryLimit(), std::bad_alloc.
  explicit Block(std::size_t size);
  Block(Block&& other) noexcept;
  Block& operator=(Block&& other) noexcept;
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block();

  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace millrace::rt
