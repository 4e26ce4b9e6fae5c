#pragma once

#include <atomic>
#include <cstdint>

namespace millrace::rt {

/// What the process has moved so far.
struct Meters {
  std::atomic<std::uint64_t> inputBytes;
  std::atomic<std::uint64_t> spilledBytes;
};

inline Meters& meters() {
  static Meters instance;
  return instance;
}

}  // namespace millrace::rt
