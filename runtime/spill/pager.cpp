#include "runtime/spill/pager.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <tbb/parallel_for_each.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <fstream>
#include <thread>

#include "runtime/spill/budget.h"
#include "runtime/spill/spill_file.h"

namespace millrace::rt {
namespace {

constexpr std::size_t kPageBytes = 4096;
constexpr std::size_t kSegmentBytes = std::size_t{256} << 20;
constexpr std::size_t kMostTouchedBytes = std::size_t{16} << 20;

/// Of the files that the process has mapped.
std::size_t residentFileBytes() {
  std::ifstream status("/proc/self/statm");
  std::size_t pages = 0;
  status >> pages >> pages >> pages;
  return pages * kPageBytes;
}

}  // namespace

class Pager::Mapping : public std::enable_shared_from_this<Mapping> {
 public:
  explicit Mapping(const std::string& tempDir) : file_(tempDir) {}
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() {
    sweeper_ = {};
    for (const Extent& segment : segments_) munmap(segment.data, segment.size);
  }

  /// With `bytes` at its start.
  Block make(std::size_t size, std::string_view bytes) {
    const Extent extent = claim((size + kPadding + kPageBytes - 1) / kPageBytes * kPageBytes);
    const auto free = [self = shared_from_this(), extent](void* /*data*/) {
      fallocate(self->file_.number(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, extent.offset,
                static_cast<off_t>(extent.size));
    };
    Block block(extent.data, size, std::shared_ptr<void>(extent.data, free));
    file_.write(extent.offset, bytes);
    // Without room on the disk, touching a page would kill the process.
    errno = posix_fallocate(file_.number(), extent.offset + std::ssize(bytes),
                            static_cast<off_t>(extent.size - bytes.size()));
    if (errno != 0) file_.failToWrite();
    return block;
  }

 private:
  struct Extent {
    char* data;
    off_t offset;
    std::size_t size;
  };

  Extent claim(std::size_t size) {
    const std::scoped_lock lock(mutex_);
    if (unused_.size < size) {
      const std::size_t whole = std::max(size, kSegmentBytes);
      unused_ = map({.data = nullptr, .offset = static_cast<off_t>(file_.claim(whole)), .size = whole});
      segments_.push_back(unused_);
    }
    const Extent taken{.data = unused_.data, .offset = unused_.offset, .size = size};
    unused_ = {
        .data = taken.data + size, .offset = taken.offset + static_cast<off_t>(size), .size = unused_.size - size};
    return taken;
  }

  /// Over any old mapping, which drops its pages and their tables but not their contents.
  [[nodiscard]] Extent map(Extent segment) const {
    void* data = mmap(segment.data, segment.size, PROT_READ | PROT_WRITE,
                      MAP_SHARED | (segment.data == nullptr ? 0 : MAP_FIXED), file_.number(), segment.offset);
    if (data == MAP_FAILED) file_.failToWrite();
    segment.data = static_cast<char*>(data);
    return segment;
  }

  void sweep(const std::stop_token& stop) {
    std::condition_variable_any never;
    std::unique_lock lock(mutex_);
    for (std::size_t settled = residentFileBytes();
         !never.wait_for(lock, stop, std::chrono::milliseconds(1), [&] { return stop.stop_requested(); });) {
      if (residentFileBytes() < settled + kMostTouchedBytes) continue;
      for (const Extent& segment : segments_) std::ignore = map(segment);
      settled = residentFileBytes();
    }
  }

  SpillFile file_;
  std::mutex mutex_;
  std::vector<Extent> segments_;
  Extent unused_{};
  std::jthread sweeper_{[this](const std::stop_token& stop) { sweep(stop); }};
};

std::shared_ptr<Pager::Mapping> Pager::mapping() {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Mapping> mapping = mapping_.lock();
  if (mapping == nullptr) mapping_ = mapping = std::make_shared<Mapping>(tempDir_);
  return mapping;
}

Block Pager::allocate(std::size_t size) { return mapping()->make(size, {}); }

Block Pager::allocateAnywhere(std::size_t size) { return usesOver(kUrgentTenths, size) ? allocate(size) : Block(size); }

void Pager::pageOut(Piece& piece) {
  if (!piece.block->isPooled()) return;
  piece.block = std::make_shared<Block>(mapping()->make(piece.bytes.size(), piece.bytes));
  piece.bytes = {piece.block->data(), piece.bytes.size()};
}

void Pager::pageOut(std::span<Piece> pieces) {
  tbb::this_task_arena::isolate([&] { tbb::parallel_for_each(pieces, [&](Piece& piece) { pageOut(piece); }); });
}

void setAside(std::string_view paged) {
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(paged.data()) % kPageBytes;
  madvise(const_cast<char*>(paged.data()) - lead, paged.size() + lead, MADV_DONTNEED);
}

void Spool::add(Piece piece) {
  heldBytes_ += piece.bytes.size();
  pieces_.push_back(std::move(piece));
  if (heldBytes_ < leastSpillBytes() || !usesOver(kCollectingTenths)) return;
  pager_.pageOut(std::span(pieces_).subspan(std::exchange(pagedCount_, pieces_.size())));
  heldBytes_ = 0;
}

}  // namespace millrace::rt
