#include "runtime/cluster/channel.h"

#include <fcntl.h>

#include <utility>

#include "runtime/abi/error.h"
#include "runtime/exec/console.h"

namespace millrace::rt {
namespace {

constexpr std::size_t kPipeBytes = std::size_t{1} << 20;
constexpr std::size_t kBufferBytes = std::size_t{32} << 10;
constexpr std::size_t kMostBytes = (std::size_t{2} << 30) - 64;

struct Header {
  Frame::Kind kind;
  std::int32_t index;
  std::int64_t label;
  std::int64_t order;
  std::uint64_t size;
};

}  // namespace

Channel::Channel(FileDescriptor input, FileDescriptor output, std::function<void()> raiseClosed)
    : input_(std::move(input)), output_(std::move(output)), raiseClosed_(std::move(raiseClosed)) {
  // A frame then crosses without a switch of processes for each 64 KiB. It is no matter if this is refused.
  for (const FileDescriptor* pipe : {&input_, &output_}) fcntl(pipe->number(), F_SETPIPE_SZ, kPipeBytes);
}

void Channel::send(const Frame& frame) {
  const std::string_view bytes = frame.piece.bytes;
  if (bytes.size() > kMostBytes)
    throw JobError(
        "on a cluster, the limit is 2 GiB for a row, and for the values that one stage uses\nhelp: `join` a table in "
        "place of a large set or dict");
  const Header header{
      .kind = frame.kind, .index = frame.index, .label = frame.label, .order = frame.order, .size = bytes.size()};
  unsent_.append(reinterpret_cast<const char*>(&header), sizeof header);
  if (unsent_.size() + bytes.size() <= kBufferBytes) {
    unsent_ += bytes;
    return;
  }
  flush();
  write(bytes);
}

void Channel::flush() { write(std::exchange(unsent_, {})); }

void Channel::write(std::string_view bytes) {
  if (output_.writeAll(bytes)) return;
  // Its last words, if it had any, say why.
  while (true) std::ignore = receive();
}

Frame Channel::receive() {
  flush();
  Header header{};
  read({reinterpret_cast<char*>(&header), sizeof header});
  Frame frame{.kind = header.kind, .index = header.index, .label = header.label, .order = header.order};
  if (header.size != 0) {
    char* bytes = received_.reserve(header.size);
    read({bytes, header.size});
    received_.commit(bytes + header.size);
    frame.piece = received_.take().front();
  }
  if (frame.kind == Frame::Kind::Failure) throw JobError(printable(frame.piece.bytes));
  if (frame.kind != Frame::Kind::Note) return frame;
  printToStandardError("note: " + printable(frame.piece.bytes) + "\n");
  return receive();
}

void Channel::read(std::span<char> into) {
  while (!into.empty()) {
    const std::int64_t count = input_.readSome(into);
    if (count <= 0) raiseClosed_();
    into = into.subspan(count);
  }
}

}  // namespace millrace::rt
