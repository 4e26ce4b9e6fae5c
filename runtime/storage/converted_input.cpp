#include "runtime/storage/converted_input.h"

#include <algorithm>

namespace millrace::rt {

std::size_t ConvertedInput::read(std::uint64_t /*offset*/, std::span<char> into) {
  if (surplus_.empty()) {
    if (into.size() >= kLeastRoom) return produce(into);
    surplus_.resize(kLeastRoom);
    surplus_.resize(produce(surplus_));
  }
  const std::size_t count = surplus_.copy(into.data(), into.size());
  surplus_.erase(0, count);
  return count;
}

std::size_t ConvertedInput::produce(std::span<char> into) {
  while (true) {
    std::span<char> room = into;
    const std::size_t waiting = unconverted_.size();
    convert(unconverted_, room);
    if (room.size() != into.size()) return into.size() - room.size();
    if (unconverted_.size() != waiting) continue;
    std::ranges::copy(unconverted_, buffer_.data());
    const std::size_t count = source_->read(sourceOffset_, {buffer_.data() + waiting, kBufferBytes - waiting});
    sourceOffset_ += count;
    unconverted_ = {buffer_.data(), waiting + count};
    if (count == 0) {
      finish(unconverted_, room);
      return into.size() - room.size();
    }
  }
}

}  // namespace millrace::rt
