#pragma once

#include <algorithm>
#include <cstddef>

#include "runtime/abi/tuning.h"
#include "runtime/memory/block.h"

namespace millrace::rt {

/// A morsel's reusable array: uninitialised, and followed by kPadding bytes. Pages that are never touched cost nothing,
/// so callers reserve for the worst case.
template <typename T>
class Buffer {
 public:
  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(block_.data()); }

  /// Makes room for `count` items, and keeps the first `kept`.
  T* reserve(std::size_t count, std::size_t kept = 0) {
    if (block_.data() == nullptr || count * sizeof(T) > block_.size()) {
      Block larger((count + (count / 4)) * sizeof(T));
      std::copy_n(block_.data(), kept * sizeof(T), larger.data());
      block_ = std::move(larger);
      block_.poisonAll();
    }
    unpoison(data(), (count * sizeof(T)) + kPadding);
    return data();
  }

  /// Lets go of the contents if a huge record made them outgrow any ordinary morsel.
  void trim() {
    if (block_.size() > std::max(kBlockBytes, 16 * tuning().morselBytes)) block_ = Block();
  }

 private:
  Block block_;
};

}  // namespace millrace::rt
