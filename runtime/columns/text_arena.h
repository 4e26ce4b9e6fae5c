#pragma once

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/memory/block.h"
#include "runtime/shuffle/bytes.h"

namespace millrace::rt {

/// Holds the text that cells point to, each piece with padding after it, until it is cleared.
class TextArena {
 public:
  /// Room for `size` bytes, which may be overrun by kPadding.
  char* reserve(std::size_t size) {
    if (static_cast<std::size_t>(limit_ - cursor_) <= size) [[unlikely]]
      grow(size);
    unpoison(cursor_, size + kPadding);
    return cursor_;
  }
  /// Keeps what was written up to `end`, and gives it.
  std::string_view commit(char* end) { return {std::exchange(cursor_, end), end}; }
  std::string_view copy(std::string_view text) { return commit(std::ranges::copy(text, reserve(text.size())).out); }

  /// Quicker, for `text` with padding after it.
  std::string_view copyPadded(std::string_view text) {
    return commit(bytes::copy<kPadding>(reserve(text.size()), text.data(), text.size()));
  }

  void clear() {
    if (!blocks_.empty() && blocks_.back().size() > kBlockBytes) blocks_.clear();
    if (blocks_.size() > 1) blocks_.erase(blocks_.begin(), blocks_.end() - 1);
    if (!blocks_.empty()) blocks_.back().poisonAll();
    cursor_ = blocks_.empty() ? nullptr : blocks_.back().data();
    limit_ = blocks_.empty() ? nullptr : cursor_ + blocks_.back().size();
  }

 private:
  static constexpr std::size_t kFirstBytes = 256;

  void grow(std::size_t size) {
    const std::size_t usual = blocks_.empty() ? kFirstBytes : std::min(4 * blocks_.back().size(), Block::kStandardSize);
    const Block& block = blocks_.emplace_back(std::max(size + 1, usual));
    block.poisonAll();
    cursor_ = block.data();
    limit_ = cursor_ + block.size();
  }

  std::vector<Block> blocks_;
  char* cursor_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace millrace::rt
