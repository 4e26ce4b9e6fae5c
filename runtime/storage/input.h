#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace millrace::rt {

/// The bytes of one open input.
class Input {
 public:
  Input() = default;
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  virtual ~Input() = default;

  /// If it is known, any threads may read anywhere. If not, this is a stream, to be read in order.
  [[nodiscard]] virtual std::optional<std::uint64_t> size() const = 0;
  /// Returns how many bytes it read, which is 0 only at the end. `into` is not empty. Throws JobError.
  virtual std::size_t read(std::uint64_t offset, std::span<char> into) = 0;
  /// True if a stream's writer has paused at `offset`, so that what has come should not wait for more.
  [[nodiscard]] virtual bool isIdleAt(std::uint64_t /*offset*/) const { return false; }
};

}  // namespace millrace::rt
