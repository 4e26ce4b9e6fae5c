#include "runtime/formats/input_window.h"

#include <algorithm>

namespace millrace::rt {

void InputWindow::reset(Input& input, std::uint64_t offset) {
  // The kernel copies fastest between addresses that are aligned alike.
  input_ = &input;
  offset_ = offset;
  begin_ = end_ = static_cast<std::uint32_t>(kCacheLine + (offset % kCacheLine));
  isAtInputEnd_ = addedNewline_ = false;
  buffer_.trim();
  std::fill_n(buffer_.reserve(begin_), begin_, '\n');
  text()[kQuotePosition] = '"';
}

void InputWindow::copyTail(const InputWindow& other, std::uint32_t position) {
  reset(*other.input_, other.offsetAt(position));
  const std::string_view tail = other.slice(position, other.end_);
  reserveSpare(tail.size());
  std::ranges::copy(tail, text() + end_);
  end_ += static_cast<std::uint32_t>(tail.size());
  isAtInputEnd_ = other.isAtInputEnd_;
  addedNewline_ = other.addedNewline_;
}

void InputWindow::readMore(std::size_t bytes) {
  reserveSpare(bytes);
  const std::size_t goal = end_ + bytes;
  while (end_ < goal && !isAtInputEnd_) {
    const std::size_t count = input_->read(offsetAt(end_), {text() + end_, goal - end_});
    end_ += static_cast<std::uint32_t>(count);
    isAtInputEnd_ = count == 0;
    addedNewline_ = isAtInputEnd_ && text()[end_ - 1] != '\n';
    if (addedNewline_) text()[end_++] = '\n';
    // Each return costs a scan of the unfinished record, so a long one is waited for.
    if (end_ < goal && size() < tuning().morselBytes && input_->isIdleAt(offsetAt(end_))) return;
  }
}

}  // namespace millrace::rt
