#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "runtime/storage/file_descriptor.h"

namespace millrace::rt {

/// A private temporary file, which goes when it is closed or the process dies. Any threads may use it. Methods throw
/// JobError.
class SpillFile {
 public:
  explicit SpillFile(std::string folder);

  /// Gives the offset of `size` bytes that nothing else has.
  [[nodiscard]] std::uint64_t claim(std::size_t size) { return end_.fetch_add(size); }
  void write(std::uint64_t offset, std::string_view bytes) const;
  void read(std::uint64_t offset, std::span<char> into) const;
  /// For errno, after a failure to write.
  [[noreturn]] void failToWrite() const;
  [[nodiscard]] int number() const { return file_.number(); }

 private:
  std::string folder_;
  FileDescriptor file_;
  std::atomic<std::uint64_t> end_ = 0;
};

}  // namespace millrace::rt
