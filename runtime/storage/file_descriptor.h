#pragma once

#include <array>
#include <cerrno>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace millrace::rt {

/// Throws the JobError "cannot `verb` `name`: `reason`".
[[noreturn]] void failTo(std::string_view verb, std::string_view name, std::string_view reason);
/// The same, with the system's words for an error number.
[[noreturn]] void failTo(std::string_view verb, std::string_view name, int error = errno);

/// An open file, which it closes. Its operations outlast signals and non-blocking modes, and leave failures in errno.
class FileDescriptor {
 public:
  FileDescriptor() = default;
  /// Takes what a system call returned, failure included.
  explicit FileDescriptor(int number) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;
  ~FileDescriptor() { close(); }

  [[nodiscard]] static FileDescriptor open(const std::string& path, int flags, unsigned mode = 0);
  [[nodiscard]] static FileDescriptor duplicate(int number);

  [[nodiscard]] bool isOpen() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }

  /// Waits for at least one byte. Returns how many were read: 0 at the end, and -1 on failure.
  [[nodiscard]] std::int64_t readSome(std::span<char> into) const;
  /// Returns how many bytes were read: fewer only at the end, and -1 on failure.
  [[nodiscard]] std::int64_t readAt(std::uint64_t offset, std::span<char> into) const;
  [[nodiscard]] bool writeAll(std::string_view bytes) const;
  [[nodiscard]] bool writeAt(std::uint64_t offset, std::string_view bytes) const;
  /// True if poll() reports `events` in time. A negative time is no limit.
  [[nodiscard]] bool await(short events, int milliseconds) const;
  /// Waits until its bytes, or a folder's names, are on the disk.
  [[nodiscard]] bool sync() const;
  bool close();

 private:
  int number_ = -1;
};

[[nodiscard]] FileDescriptor openFolder(const std::string& path);
/// Gives 0 or an error number. A folder that cannot be read cannot be synced either, and that is no error.
[[nodiscard]] int syncFolder(const std::string& path);

/// The names in an open folder, without `.` and `..`. It allocates nothing, so a signal handler may use it.
class FolderEntries {
 public:
  explicit FolderEntries(const FileDescriptor& folder);

  /// Null at the end, or on failure.
  [[nodiscard]] const char* next();
  /// The error number if the listing was cut short, and otherwise 0.
  [[nodiscard]] int error() const { return error_; }

 private:
  int folder_;
  int error_ = 0;
  std::size_t offset_ = 0;
  std::size_t size_ = 0;
  alignas(std::uint64_t) std::array<char, 4096> records_{};
};

}  // namespace millrace::rt
