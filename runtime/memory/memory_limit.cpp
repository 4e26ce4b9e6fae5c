#include "runtime/memory/memory_limit.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

namespace millrace::rt {
namespace {

/// The least of physical memory and the limits of this process's control group and those above it.
std::size_t availableBytes() {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool isVersion1 = line.contains(":memory:/");
    if (!isVersion1 && !line.starts_with("0::/")) continue;
    std::filesystem::path group = isVersion1 ? "/sys/fs/cgroup/memory" : "/sys/fs/cgroup";
    for (const auto& part : std::filesystem::path("." + line.substr(line.find('/')))) {
      std::ifstream file((group /= part) / (isVersion1 ? "memory.limit_in_bytes" : "memory.max"));
      if (std::size_t limit = 0; file >> limit) bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

}  // namespace

std::size_t& memoryLimit() {
  static std::size_t limit = availableBytes() / 5 * 4;
  return limit;
}

}  // namespace millrace::rt
