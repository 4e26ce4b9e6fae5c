#include "runtime/memory/block.h"

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

namespace millrace::rt {
namespace {

constexpr std::size_t roundUp(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

/// Below this, a huge page would mostly be waste.
constexpr std::size_t kSmallBytes = kBlockBytes / 2;
/// A tiny job touches a few bytes of its first blocks, and clearing a huge page for each would dominate its time.
constexpr int kBlocksBeforeHugePages = 4;

class Pool {
 public:
  char* take(std::size_t bytes) {
    bool hugePages = true;
    if (bytes == kBlockBytes) {
      const std::scoped_lock lock(mutex_);
      if (!free_.empty()) {
        char* reused = free_.back();
        free_.pop_back();
        return reused;
      }
      hugePages = ++mapped_ > kBlocksBeforeHugePages;
    }
    return map(bytes, hugePages);
  }

  void give(char* data, std::size_t bytes) {
    if (bytes != kBlockBytes) {
      munmap(data, bytes);
      return;
    }
    const std::scoped_lock lock(mutex_);
    free_.push_back(data);
  }

 private:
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
  long mapped_ = 0;
};

Pool& pool() {
  // Never destroyed: blocks may be freed by other static objects' destructors.
  static Pool& instance = *new Pool;
  return instance;
}

}  // namespace

Block::Block(std::size_t size) {
  if (size > (std::size_t{1} << 46)) throw std::bad_alloc();
  const bool small = size + kPadding < kSmallBytes;
  const std::size_t bytes = roundUp(size + kPadding, small ? 64 : kBlockBytes);
  data_ = small ? static_cast<char*>(::operator new(bytes, std::align_val_t{64})) : pool().take(bytes);
  size_ = bytes - kPadding;
}

Block::Block(Block&& other) noexcept
    : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}

Block& Block::operator=(Block&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

Block::~Block() {
  if (data_ == nullptr) return;
  if (size_ + kPadding <= kSmallBytes) {
    ::operator delete(data_, std::align_val_t{64});
  } else {
    pool().give(data_, size_ + kPadding);
  }
}

}  // namespace millrace::rt
