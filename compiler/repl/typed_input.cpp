#include "compiler/repl/typed_input.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>

#include "compiler/assist/completion.h"
#include "compiler/diagnostics/source.h"
#include "compiler/syntax/unfinished.h"

namespace millrace::repl {

TypedInput::TypedInput() : file_(rt::FileDescriptor::duplicate(STDIN_FILENO)) {
  dup2(rt::FileDescriptor::open("/dev/null", O_WRONLY).number(), STDIN_FILENO);
}

bool TypedInput::receive() {
  std::array<char, 4096> room{};
  const std::int64_t count = file_.readSome(room);
  bytes_.erase(0, std::exchange(taken_, 0));
  if (count > 0) bytes_.append(room.data(), count);
  return count > 0;
}

std::optional<char> TypedInput::nextByte() {
  if (taken_ == bytes_.size() && !receive()) return std::nullopt;
  return bytes_[taken_++];
}

bool TypedInput::isWaiting() { return taken_ != bytes_.size() || (file_.await(POLLIN, 0) && receive()); }

bool TypedInput::continues(std::string_view entry) {
  // The code of a command follows its name.
  if (entry.starts_with(':')) {
    if (entry.starts_with(":load") || entry.starts_with(":help") || !entry.contains(' ')) return false;
    entry.remove_prefix(entry.find(' '));
  }
  if (endingOf(entry).goesOn) return true;
  // The next line can say so too, if it is there to see.
  constexpr std::size_t kEnough = 4096;
  while (bytes_.size() - taken_ < kEnough && file_.await(POLLIN, 0) && receive()) {
  }
  std::string_view next = std::string_view(bytes_).substr(taken_);
  while (true) {
    next.remove_prefix(std::min(next.find_first_not_of(" \t\r\n"), next.size()));
    if (!next.starts_with('#')) break;
    next.remove_prefix(std::min(next.find_first_of("\r\n"), next.size()));
  }
  return next.starts_with("|>") || (next.starts_with("else") && (next.size() == 4 || !assist::isInName(next[4])));
}

std::optional<std::string> TypedInput::nextEntry() {
  std::string entry;
  while (const std::optional<char> byte = nextByte()) {
    if (*byte == '\n' && entry.ends_with('\r')) entry.pop_back();
    if (*byte == '\n' && !continues(entry)) return entry;
    entry += *byte;
    if (entry == kByteOrderMark) entry.clear();
  }
  return entry.empty() ? std::nullopt : std::optional(entry);
}

}  // namespace millrace::repl
