#include "runtime/storage/early_sync.h"

#include <fcntl.h>

#include <chrono>

namespace millrace::rt {

bool EarlySync::write(const FileDescriptor& file, std::string_view bytes) {
  constexpr std::uint64_t kStep = 4 << 20;
  constexpr std::uint64_t kFlushStep = 4 * kStep;
  if (!file.writeAll(bytes)) return false;
  size_ += bytes.size();
  // A page that is being written out would hold up the next write to it.
  const std::uint64_t end = size_ / kStep * kStep;
  if (end == started_) return true;
  sync_file_range(file.number(), static_cast<off_t>(started_), static_cast<off_t>(end - started_),
                  SYNC_FILE_RANGE_WRITE);
  started_ = end;

  // That only reaches the disk's own cache, which on a virtual machine can hold gigabytes.
  const bool isBusy = flush_.valid() && flush_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
  if (isBusy || end - flushed_ < kFlushStep) return true;
  if (!finish()) return false;
  flushed_ = end;
  if (FileDescriptor same = FileDescriptor::duplicate(file.number()); same.isOpen())
    flush_ = std::async(std::launch::async, [same = std::move(same)] { return same.sync() ? 0 : errno; });
  return true;
}

bool EarlySync::finish() {
  errno = flush_.valid() ? flush_.get() : 0;
  return errno == 0;
}

}  // namespace millrace::rt
