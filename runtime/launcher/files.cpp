#include "runtime/launcher/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstddef>

namespace millrace::launcher {

MappedFile::MappedFile(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return;
  struct stat status{};
  if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
    const auto size = static_cast<std::size_t>(status.st_size);
    const void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data != MAP_FAILED) bytes_ = {static_cast<const char*>(data), size};
  }
  close(descriptor);
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

bool writeAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0) return false;
    bytes.remove_prefix(written);
  }
  return true;
}

std::string storeInMemory(const std::string& name, std::string_view bytes) {
  const int created = memfd_create(name.c_str(), MFD_CLOEXEC);
  if (created < 0) return {};
  // It stays open, because the loader tells libraries apart by their paths. So it must not take the number of a closed
  // standard stream, which the job would then read or write.
  const int kept = fcntl(created, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(created);
  return kept >= 0 && writeAll(kept, bytes) ? "/proc/self/fd/" + std::to_string(kept) : "";
}

}  // namespace millrace::launcher
