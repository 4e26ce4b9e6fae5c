#pragma once

#include <cstdint>
#include <future>
#include <string_view>

#include "runtime/storage/file_descriptor.h"

namespace millrace::rt {

/// Appends to a file, and has the disk take the bytes as they come, so that little is left for the last sync.
/// Failures are left in errno.
class EarlySync {
 public:
  [[nodiscard]] bool write(const FileDescriptor& file, std::string_view bytes);
  /// Must be asked after the last write, as the system reports a failure to only one sync.
  [[nodiscard]] bool finish();
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  std::uint64_t size_ = 0;
  std::uint64_t started_ = 0;
  std::uint64_t flushed_ = 0;
  /// Gives 0 or an error number.
  std::future<int> flush_;
};

}  // namespace millrace::rt
