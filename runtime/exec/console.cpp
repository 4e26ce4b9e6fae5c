#include "runtime/exec/console.h"

#include <unistd.h>

#include <cstdio>
#include <utility>

#include "runtime/abi/error.h"
#include "runtime/watch/progress_bar.h"

namespace millrace::rt {
namespace {

constexpr std::size_t kBufferBytes = std::size_t{32} << 10;

std::string safeForTerminal(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const std::size_t plain = std::min(text.find_first_of("\n\t"), text.size());
    safe += printable(text.substr(0, plain));
    safe += text.substr(plain, 1);
    text.remove_prefix(std::min(plain + 1, text.size()));
  }
  return safe;
}

}  // namespace

Console::Console(std::unique_ptr<Output> output, bool outlivesReader)
    : output_(std::move(output)), outlivesReader_(outlivesReader), isTerminal_(isatty(STDOUT_FILENO) != 0) {}

void Console::write(std::string_view text) {
  if (isTerminal_) {
    send(safeForTerminal(text));
  } else if (buffer_.size() + text.size() <= kBufferBytes) {
    buffer_ += text;
  } else {
    flush();
    send(text);
  }
}

void Console::flush() { send(std::exchange(buffer_, {})); }

void Console::flushQuietly() {
  outlivesReader_ = true;
  release();
  flush();
}

void Console::printAside(std::string_view text) {
  if (!isHolding()) {
    printToStandardError(text);
  } else if (!text.empty()) {
    held_->add(Stream::Error, text);
  }
}

void Console::release() {
  if (!isHolding()) return;
  std::exchange(held_, nullptr)->replay([&](Stream stream, std::string_view text) {
    stream == Stream::Output ? send(text) : printToStandardError(text);
  });
}

void Console::send(std::string_view bytes) {
  if (!isOpen() || bytes.empty()) return;
  if (isHolding()) {
    held_->add(Stream::Output, bytes);
    return;
  }
  try {
    const auto way = isTerminal_ ? ProgressBar::makeWayFor(bytes) : std::unique_lock<std::mutex>();
    output_->write(bytes);
  } catch (const OutputClosed&) {
    output_.reset();
    if (!outlivesReader_) throw;
  }
}

void printToStandardError(std::string_view text) {
  if (text.empty()) return;
  const std::string shown = isatty(STDERR_FILENO) != 0 ? safeForTerminal(text) : std::string(text);
  const auto way = ProgressBar::makeWayFor(shown);
  // There is nowhere left to report a failure to.
  static_cast<void>(std::fwrite(shown.data(), 1, shown.size(), stderr));
}

}  // namespace millrace::rt
