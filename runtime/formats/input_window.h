#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/columns/buffer.h"
#include "runtime/storage/input.h"

namespace millrace::rt {

/// A run of an input's bytes, at positions `[begin(), end())` of a buffer. Reading more may move the buffer, but keeps
/// the positions. An input that does not end with a newline is given one, so that every record has an end.
class InputWindow {
 public:
  /// The buffer starts with these bytes, so that an empty field can be made to look quoted or not.
  static constexpr std::uint32_t kQuotePosition = 1;
  static constexpr std::uint32_t kBlankPosition = 2;

  /// Becomes empty, at `offset`.
  void reset(Input& input, std::uint64_t offset);
  /// Becomes a copy of what another window holds from `position` on.
  void copyTail(const InputWindow& other, std::uint32_t position);
  /// Reads `bytes` more. It reads fewer at the input's end, and, so that slow streams flow, when one pauses.
  void readMore(std::size_t bytes);
  /// Room for `bytes` of other text at end(), until the next read.
  void reserveSpare(std::size_t bytes) { buffer_.reserve(end_ + bytes, end_); }

  [[nodiscard]] char* text() const { return buffer_.data(); }
  [[nodiscard]] std::uint32_t begin() const { return begin_; }
  [[nodiscard]] std::uint32_t end() const { return end_; }
  [[nodiscard]] std::uint32_t size() const { return end_ - begin_; }
  [[nodiscard]] std::string_view slice(std::uint32_t from, std::uint32_t to) const {
    return {text() + from, to - from};
  }
  [[nodiscard]] bool isAtInputEnd() const { return isAtInputEnd_; }
  [[nodiscard]] bool addedNewline() const { return addedNewline_; }

  [[nodiscard]] std::uint64_t offsetAt(std::uint32_t position) const { return offset_ + (position - begin_); }
  [[nodiscard]] std::uint32_t positionAt(std::uint64_t offset) const {
    return begin_ + static_cast<std::uint32_t>(offset - offset_);
  }

 private:
  Buffer<char> buffer_;
  Input* input_ = nullptr;
  std::uint64_t offset_ = 0;
  std::uint32_t begin_ = 0;
  std::uint32_t end_ = 0;
  bool isAtInputEnd_ = false;
  bool addedNewline_ = false;
};

}  // namespace millrace::rt
