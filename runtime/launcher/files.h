#pragma once

#include <string>
#include <string_view>

namespace millrace::launcher {

/// A whole regular file, mapped for reading. It is empty if there is no such file to read.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

/// False, with errno set, if not all of `bytes` could be written.
[[nodiscard]] bool writeAll(int descriptor, std::string_view bytes);

/// The path of a new file in memory, which lasts as long as the process. Empty, with errno set, if it cannot be made.
[[nodiscard]] std::string storeInMemory(const std::string& name, std::string_view bytes);

}  // namespace millrace::launcher
