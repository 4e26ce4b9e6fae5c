#include "runtime/watch/progress_bar.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <format>
#include <utility>

#include "runtime/watch/quantities.h"

namespace millrace::rt {

namespace {

constexpr std::string_view kErase = "\r\033[K";

struct Screen {
  void write(std::string_view text) { std::ignore = ::write(STDERR_FILENO, text.data(), text.size()); }
  void erase() {
    if (std::exchange(hasBar, false)) write(kErase);
  }

  std::mutex mutex;
  bool hasBar = false;
  bool isInLine = false;
};

Screen& screen() {
  static Screen instance;
  return instance;
}

std::size_t terminalWidth() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 80;
}

}  // namespace

std::unique_lock<std::mutex> ProgressBar::makeWayFor(std::string_view text) {
  std::unique_lock lock(screen().mutex);
  screen().erase();
  if (!text.empty()) screen().isInLine = !text.ends_with('\n');
  return lock;
}

void ProgressBar::show(std::optional<Work> work) {
  const std::scoped_lock lock(screen().mutex);
  work_ = std::move(work);
  bytesAtStart_ = work_ ? work_->bytesSoFar() : 0;
  start_ = Clock::now();
  if (!work_) screen().erase();
}

void ProgressBar::keepDrawing(const std::stop_token& stop) {
  using namespace std::chrono_literals;
  std::condition_variable_any never;
  std::unique_lock lock(screen().mutex);
  for (auto pause = 500ms; !never.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); }); pause = 100ms) {
    // A job in the background leaves the terminal to the shell.
    const pid_t owner = tcgetpgrp(STDERR_FILENO);
    if (!work_ || screen().isInLine || (owner != -1 && owner != getpgrp())) continue;
    screen().write("\r" + line(terminalWidth() - 1) + std::string(kErase.substr(1)));
    screen().hasBar = true;
  }
  screen().erase();
}

std::string ProgressBar::line(std::size_t width) const {
  constexpr std::size_t kCells = 20;
  const double seconds = std::chrono::duration<double>(Clock::now() - start_).count();
  const auto total = static_cast<double>(work_->totalBytes.value_or(0));
  auto done = static_cast<double>(work_->bytesSoFar() - bytesAtStart_);
  std::string text = work_->name + "  ";
  if (total != 0) {
    done = std::min(done, total);
    const std::string filled(static_cast<std::size_t>(done / total * kCells), '#');
    text += std::format("[{:-<{}}]  {} of {}", filled, kCells, spellBytes(done), spellBytes(total));
  } else {
    text += done == 0 ? spellSeconds(seconds) : spellBytes(done);
  }
  if (done != 0) text += "  " + spellBytes(done / seconds) + "/s";
  if (done != 0 && total != 0) {
    const double left = std::ceil(seconds * (total - done) / done);
    text += "  " + (left < 60 ? std::format("{} s", left) : spellSeconds(left)) + " left";
  }
  return text.substr(0, width);
}

}  // namespace millrace::rt
