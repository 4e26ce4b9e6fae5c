#include "runtime/storage/pipes.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/storage/meters.h"

namespace millrace::rt {
namespace {

/// The default of 64 KiB makes writer and reader take turns within each morsel.
constexpr int kPipeBufferBytes = 1 << 20;
constexpr int kIdleMilliseconds = 20;
/// More than the longest row.
constexpr std::size_t kMaxPeekedBytes = std::size_t{300} << 20;

}  // namespace

FileDescriptor createNamelessFile(const std::string& folder) {
  FileDescriptor file = FileDescriptor::open(folder, O_TMPFILE | O_EXCL | O_RDWR, 0600);
  if (file.isOpen()) return file;
  std::string path = folder + "/.millrace-XXXXXX";
  file = FileDescriptor(mkostemp(path.data(), O_CLOEXEC));
  if (!file.isOpen()) failTo("create a temporary file in", folder);
  unlink(path.c_str());
  return file;
}

std::string inputName(const std::string& path) { return path == "-" ? "standard input" : path; }

FileDescriptor openInput(const std::string& path) {
  FileDescriptor file = path == "-" ? FileDescriptor::duplicate(STDIN_FILENO) : FileDescriptor::open(path, O_RDONLY);
  if (const int error = errno; !file.isOpen()) failTo("read", inputName(path), error);
  return file;
}

void Pipe::startPass() {
  if (!canReplay()) {
    failTo(
        "read", inputName(path_),
        "it is a pipe, and has been read already\nhelp: read it into one table with `let`, and use that table twice");
  }
  if (hasEnded_ || source_.isOpen()) return;
  source_ = openInput(path_);
  fcntl(source_.number(), F_SETPIPE_SZ, kPipeBufferBytes);
}

std::optional<std::uint64_t> Pipe::size() const {
  return hasEnded_ && canReplay() ? std::optional(received_) : std::nullopt;
}

std::size_t Pipe::read(std::uint64_t offset, std::span<char> into) {
  if (offset >= received_) return hasEnded_ ? 0 : receive(into);
  if (offset < head_.size()) return head_.copy(into.data(), into.size(), offset);
  const std::int64_t count =
      spool_.readAt(offset - head_.size(), into.first(std::min(into.size(), received_ - offset)));
  if (count <= 0) failTo("read a temporary file in", tempDir_);
  return static_cast<std::size_t>(count);
}

bool Pipe::isIdleAt(std::uint64_t offset) const {
  // What a sample holds must not depend on when the bytes came.
  return !isPeeking_ && offset >= received_ && !hasEnded_ && !source_.await(POLLIN, kIdleMilliseconds);
}

std::size_t Pipe::receive(std::span<char> into) {
  const std::int64_t result = source_.readSome(into);
  if (const int error = errno; result < 0) failTo("read", inputName(path_), error);
  const auto count = static_cast<std::size_t>(result);
  received_ += count;
  meters().inputBytes += count;
  if (count == 0) {
    hasEnded_ = true;
    source_.close();
  } else if (isPeeking_) {
    if (head_.size() > kMaxPeekedBytes) failTo("read", inputName(path_), "no row is in sight");
    head_.append(into.data(), count);
  } else if (isKept_) {
    spool({into.data(), count});
  }
  return count;
}

void Pipe::spool(std::string_view bytes) {
  // If this throws, the copy has a hole and must not be read.
  isKept_ = false;
  if (!spool_.isOpen()) spool_ = createNamelessFile(tempDir_);
  if (!spool_.writeAll(bytes)) failTo("write a temporary file in", tempDir_);
  isKept_ = true;
}

Pipes::Pipes(std::string tempDir) : tempDir_(std::move(tempDir)) {
  if (!tempDir_.empty()) return;
  const char* fromEnvironment = std::getenv("TMPDIR");
  tempDir_ = fromEnvironment != nullptr && *fromEnvironment != '\0' ? fromEnvironment : "/tmp";
}

std::shared_ptr<Pipe> Pipes::list(const std::string& path, dev_t device, ino_t inode) {
  std::shared_ptr<Pipe>& pipe = pipes_[{device, inode}];
  if (!pipe) pipe = std::make_shared<Pipe>(path, tempDir_);
  pipe->setPeeking(isPeeking_);
  if (!isPeeking_ && !listed_.insert(pipe.get()).second) pipe->keepBytes();
  return pipe;
}

void Pipes::startOver(bool isPeeking) {
  listed_.clear();
  isPeeking_ = isPeeking;
}

bool Pipes::canReplay() const {
  return std::ranges::all_of(pipes_, [](const auto& entry) { return entry.second->canReplay(); });
}

}  // namespace millrace::rt
