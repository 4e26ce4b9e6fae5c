#pragma once

#include <exception>
#include <memory>
#include <vector>

#include "runtime/memory/block.h"
#include "runtime/storage/input.h"

namespace millrace::rt {

/// Lets the start of a stream be read several times, until its layout is known, and be read ahead of time.
class RewindableInput final : public Input {
 public:
  explicit RewindableInput(std::shared_ptr<Input> source) : source_(std::move(source)), size_(source_->size()) {}

  /// Takes in about the first `bytes` now. Any fault among them is thrown when it is read up to.
  void readAhead(std::size_t bytes);
  /// What is read from now on comes only once, and is let go.
  void stopKeeping() { isKeeping_ = false; }

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return size_; }
  std::size_t read(std::uint64_t offset, std::span<char> into) override;
  [[nodiscard]] bool isIdleAt(std::uint64_t offset) const override {
    return offset >= headSize_ && source_->isIdleAt(offset);
  }

 private:
  /// False at the end.
  bool keepMore(std::size_t most);

  std::shared_ptr<Input> source_;
  std::optional<std::uint64_t> size_;
  bool isKeeping_ = !size_;
  /// All but the last are full.
  std::vector<Block> head_;
  std::uint64_t headSize_ = 0;
  std::exception_ptr fault_;
};

}  // namespace millrace::rt
