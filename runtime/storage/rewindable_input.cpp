#include "runtime/storage/rewindable_input.h"

#include <algorithm>

#include "runtime/abi/error.h"

namespace millrace::rt {

namespace {

constexpr std::size_t kPieceBytes = std::size_t{256} << 10;

}  // namespace

bool RewindableInput::keepMore(std::size_t most) {
  if (fault_) std::rethrow_exception(fault_);
  const std::size_t used = headSize_ % kPieceBytes;
  if (headSize_ == head_.size() * kPieceBytes) head_.emplace_back(kPieceBytes);
  try {
    const std::size_t count =
        source_->read(headSize_, {head_.back().data() + used, std::min(most, kPieceBytes - used)});
    headSize_ += count;
    return count != 0;
  } catch (const JobError&) {
    fault_ = std::current_exception();
    throw;
  }
}

void RewindableInput::readAhead(std::size_t bytes) {
  try {
    while (isKeeping_ && headSize_ < bytes && keepMore(kPieceBytes)) {
    }
  } catch (const JobError&) {
    return;
  }
}

std::size_t RewindableInput::read(std::uint64_t offset, std::span<char> into) {
  if (offset >= headSize_) {
    if (fault_) std::rethrow_exception(fault_);
    if (!isKeeping_) return source_->read(offset, into);
    if (!keepMore(into.size())) return 0;
  }
  const std::size_t piece = offset / kPieceBytes;
  if (!isKeeping_ && piece > 0) head_[piece - 1] = Block();
  const std::size_t count = std::min({into.size(), kPieceBytes - (offset % kPieceBytes), headSize_ - offset});
  std::copy_n(head_[piece].data() + (offset % kPieceBytes), count, into.data());
  return count;
}

}  // namespace millrace::rt
