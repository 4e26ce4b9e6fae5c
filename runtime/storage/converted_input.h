#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "runtime/memory/block.h"
#include "runtime/storage/input.h"

namespace millrace::rt {

/// A stream that is made from another input's bytes as it is read.
class ConvertedInput : public Input {
 public:
  ConvertedInput(std::shared_ptr<Input> source, std::string name)
      : source_(std::move(source)), name_(std::move(name)) {}

  [[nodiscard]] std::optional<std::uint64_t> size() const final { return std::nullopt; }
  std::size_t read(std::uint64_t offset, std::span<char> into) final;

 protected:
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  /// Moves both past what it has converted. It is given more input only after it has made no output.
  virtual void convert(std::string_view& from, std::span<char>& into) = 0;
  /// Throws JobError unless the input can end here, with `rest` left over. It may make a last character.
  virtual void finish(std::string_view rest, std::span<char>& into) = 0;
  static constexpr std::size_t kBufferBytes = std::size_t{64} << 10;
  /// Enough for any one character.
  static constexpr std::size_t kLeastRoom = 16;

  std::size_t produce(std::span<char> into);

  std::shared_ptr<Input> source_;
  std::string name_;
  std::uint64_t sourceOffset_ = 0;
  Block buffer_{kBufferBytes};
  std::string_view unconverted_;
  /// Made for a read that had too little room.
  std::string surplus_;
};

}  // namespace millrace::rt
