#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace millrace::rt {

/// A line on standard error, which must be a terminal. It appears once the job has run for a while.
class ProgressBar {
 public:
  struct Work {
    std::string name;
    /// Any thread may call it, and it only grows.
    std::function<std::uint64_t()> bytesSoFar;
    std::optional<std::uint64_t> totalBytes;
  };

  /// It shows `work` from now on, or nothing.
  void show(std::optional<Work> work);

  /// Takes any bar off the screen, and keeps it off while the lock is held. Text that is then written to the terminal
  /// without a newline at its end keeps it off until the next.
  [[nodiscard]] static std::unique_lock<std::mutex> makeWayFor(std::string_view text);

 private:
  using Clock = std::chrono::steady_clock;

  void keepDrawing(const std::stop_token& stop);
  [[nodiscard]] std::string line(std::size_t width) const;

  std::optional<Work> work_;
  std::uint64_t bytesAtStart_ = 0;
  Clock::time_point start_;
  std::jthread drawer_{[this](const std::stop_token& stop) { keepDrawing(stop); }};
};

}  // namespace millrace::rt
