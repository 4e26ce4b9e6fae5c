#include "runtime/storage/file_descriptor.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "runtime/abi/error.h"

namespace millrace::rt {
namespace {

template <typename Call>
std::int64_t retry(const FileDescriptor& file, short readiness, const Call& call) {
  while (true) {
    const std::int64_t result = call();
    if (result >= 0) return result;
    if (errno != EINTR && (errno != EAGAIN || !file.await(readiness, -1))) return result;
  }
}

}  // namespace

void failTo(std::string_view verb, std::string_view name, std::string_view reason) {
  throw JobError("cannot " + std::string(verb) + " " + printable(name) + ": " + std::string(reason));
}

void failTo(std::string_view verb, std::string_view name, int error) {
  failTo(verb, name, std::generic_category().message(error));
}

FileDescriptor FileDescriptor::open(const std::string& path, int flags, unsigned mode) {
  return FileDescriptor(static_cast<int>(TEMP_FAILURE_RETRY(::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode))));
}

FileDescriptor FileDescriptor::duplicate(int number) {
  return FileDescriptor(fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

std::int64_t FileDescriptor::readSome(std::span<char> into) const {
  return retry(*this, POLLIN, [&] { return read(number_, into.data(), into.size()); });
}

std::int64_t FileDescriptor::readAt(std::uint64_t offset, std::span<char> into) const {
  std::size_t done = 0;
  while (done < into.size()) {
    const std::int64_t count = retry(*this, POLLIN, [&] {
      return pread(number_, into.data() + done, into.size() - done, static_cast<off_t>(offset + done));
    });
    if (count < 0) return count;
    if (count == 0) break;
    done += static_cast<std::size_t>(count);
  }
  return static_cast<std::int64_t>(done);
}

bool FileDescriptor::writeAll(std::string_view bytes) const {
  while (!bytes.empty()) {
    const std::int64_t count = retry(*this, POLLOUT, [&] { return write(number_, bytes.data(), bytes.size()); });
    if (count < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

bool FileDescriptor::writeAt(std::uint64_t offset, std::string_view bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(number_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno != EINTR) return false;
    done += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
  }
  return true;
}

// Some file systems cannot sync a folder.
bool FileDescriptor::sync() const { return fsync(number_) == 0 || errno == EINVAL; }

FileDescriptor openFolder(const std::string& path) { return FileDescriptor::open(path, O_RDONLY | O_DIRECTORY); }

int syncFolder(const std::string& path) {
  const FileDescriptor folder = openFolder(path);
  return !folder.isOpen() || folder.sync() ? 0 : errno;
}

bool FileDescriptor::await(short events, int milliseconds) const {
  pollfd request{.fd = number_, .events = events};
  return TEMP_FAILURE_RETRY(poll(&request, 1, milliseconds)) > 0;
}

bool FileDescriptor::close() { return !isOpen() || ::close(std::exchange(number_, -1)) == 0; }

FolderEntries::FolderEntries(const FileDescriptor& folder) : folder_(folder.number()) { lseek(folder_, 0, SEEK_SET); }

const char* FolderEntries::next() {
  while (true) {
    if (offset_ == size_) {
      const std::int64_t count = syscall(SYS_getdents64, folder_, records_.data(), records_.size());
      if (count < 0) error_ = errno;
      if (count <= 0) return nullptr;
      offset_ = 0;
      size_ = static_cast<std::size_t>(count);
    }
    const auto* record = reinterpret_cast<const dirent64*>(records_.data() + offset_);
    offset_ += record->d_reclen;
    if (const std::string_view name = record->d_name; name != "." && name != "..") return record->d_name;
  }
}

}  // namespace millrace::rt
