#include "runtime/memory/block.h"

#include <malloc.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

#include "runtime/memory/memory_limit.h"

namespace millrace::rt {
namespace {

constexpr std::size_t roundUp(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

/// Up to this, a huge page would mostly be waste.
constexpr std::size_t kSmallBytes = kBlockBytes / 2;
constexpr std::size_t kAlignment = 64;
/// A tiny job touches a few bytes of its first blocks, and clearing a huge page for each would dominate its time.
constexpr int kBlocksBeforeHugePages = 4;

/// What a block of `size` takes from the pool.
constexpr std::size_t bytesFor(std::size_t size) {
  return roundUp(size + kPadding, size + kPadding <= kSmallBytes ? kAlignment : kBlockBytes);
}

constexpr bool comesFromMalloc(std::size_t bytes) { return kIsSanitized || bytes <= kSmallBytes; }

class Pool {
 public:
  /// Small blocks come from malloc, which would otherwise give them back to the kernel, to be faulted in again.
  Pool() {
    mallopt(M_MMAP_THRESHOLD, 2 * kBlockBytes);
    mallopt(M_TRIM_THRESHOLD, 16 * kBlockBytes);
  }
  char* take(std::size_t bytes) {
    std::unique_lock lock(mutex_);
    if (bytes == kBlockBytes && !free_.empty()) return takeFree();
    while (held_ + bytes > memoryLimit() && !free_.empty()) {
      munmap(takeFree(), kBlockBytes);
      held_ -= kBlockBytes;
    }
    if (held_ + bytes > memoryLimit() + (bytes <= kBlockBytes ? overdraftBytes() : 0)) throw std::bad_alloc();
    held_ += bytes;
    const bool hugePages = bytes != kBlockBytes || ++mapped_ > kBlocksBeforeHugePages;
    lock.unlock();
    return comesFromMalloc(bytes) ? allocateSmall(bytes) : map(bytes, hugePages);
  }

  void give(char* data, std::size_t bytes) {
    const bool isReused = bytes == kBlockBytes && !comesFromMalloc(bytes);
    if (comesFromMalloc(bytes)) {
      freeSmall(data);
    } else if (!isReused) {
      munmap(data, bytes);
    }
    const std::scoped_lock lock(mutex_);
    if (isReused) {
      free_.push_back(data);
    } else {
      held_ -= bytes;
    }
  }

 private:
  char* takeFree() {
    char* block = free_.back();
    free_.pop_back();
    return block;
  }

  /// Aligned by hand, since glibc never reuses what its aligned allocation has freed for another of the same size.
  static char* allocateSmall(std::size_t bytes) {
    if (kIsSanitized) return static_cast<char*>(::operator new(bytes, std::align_val_t{kAlignment}));
    char* start = static_cast<char*>(::operator new(bytes + kAlignment));
    const std::size_t lead = kAlignment - (reinterpret_cast<std::uintptr_t>(start) % kAlignment);
    start[lead - 1] = static_cast<char>(lead);
    return start + lead;
  }

  static void freeSmall(char* data) {
    kIsSanitized ? ::operator delete(data, std::align_val_t{kAlignment}) : ::operator delete(data - data[-1]);
  }

  static char* map(std::size_t bytes, bool hugePages) {
    void* mapped = mmap(nullptr, bytes + kBlockBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc();
    const auto address = reinterpret_cast<std::uintptr_t>(mapped);
    const std::size_t lead = roundUp(address, kBlockBytes) - address;
    char* aligned = static_cast<char*>(mapped) + lead;
    if (lead != 0) munmap(mapped, lead);
    munmap(aligned + bytes, kBlockBytes - lead);
    if (hugePages) madvise(aligned, bytes, MADV_HUGEPAGE);
    return aligned;
  }

  std::mutex mutex_;
  std::vector<char*> free_;
  /// In use or in `free_`.
  std::size_t held_ = 0;
  long mapped_ = 0;
};

Pool& pool() {
  // Never destroyed: blocks may be freed by other static objects' destructors.
  static Pool& instance = *new Pool;
  return instance;
}

std::atomic<std::size_t> bytesInUse = 0;
std::atomic<std::size_t> peakBytes = 0;
thread_local std::function<void()> lastResort;

}  // namespace

std::size_t overdraftBytes() { return (8 * kBlockBytes) + (memoryLimit() / 16); }

std::size_t memoryInUse() { return bytesInUse.load(std::memory_order_relaxed); }

std::size_t takePeakMemory() { return std::max(peakBytes.exchange(0), memoryInUse()); }

LastResort::LastResort(std::function<void()> makeRoom) : outer_(std::exchange(lastResort, std::move(makeRoom))) {}
LastResort::~LastResort() { lastResort = std::move(outer_); }

Block::Block(std::size_t size) {
  if (size > memoryLimit()) throw std::bad_alloc();
  const std::size_t bytes = bytesFor(size);
  if (memoryInUse() + bytes > memoryLimit() && lastResort) lastResort();
  data_ = pool().take(bytes);
  const std::size_t inUse = bytesInUse += bytes;
  for (std::size_t peak = peakBytes; peak < inUse;) peakBytes.compare_exchange_weak(peak, inUse);
  size_ = kIsSanitized ? size : bytes - kPadding;
  poison(data_ + size_ + kPadding, bytes - size_ - kPadding);
}

Block::Block(Block&& other) noexcept
    : data_(std::exchange(other.data_, nullptr)),
      size_(std::exchange(other.size_, 0)),
      owner_(std::move(other.owner_)) {}

Block& Block::operator=(Block&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  std::swap(owner_, other.owner_);
  return *this;
}

Block::~Block() {
  if (data_ == nullptr || !isPooled()) return;
  pool().give(data_, bytesFor(size_));
  bytesInUse -= bytesFor(size_);
}

}  // namespace millrace::rt
