#include "runtime/storage/hadoop_files.h"

#include <algorithm>
#include <cctype>
#include <deque>
#include <mutex>

#include "runtime/memory/block.h"
#include "runtime/storage/address.h"
#include "runtime/storage/file_descriptor.h"
#include "runtime/storage/meters.h"

namespace millrace::rt {
namespace {

/// Morsels are small and overlap, and an object store takes a request for each step back. So it reads whole blocks, and
/// keeps the latest.
class HadoopInput final : public Input {
 public:
  HadoopInput(std::string path, std::uint64_t size) : path_(std::move(path)), size_(size) {}

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return size_; }

  std::size_t read(std::uint64_t offset, std::span<char> into) override {
    const std::scoped_lock lock(mutex_);
    std::size_t done = 0;
    while (done < into.size() && offset + done < size_) {
      const std::uint64_t at = offset + done;
      done += chunkAt(at / kChunkBytes * kChunkBytes).copy(into.data() + done, into.size() - done, at % kChunkBytes);
    }
    meters().inputBytes += done;
    return done;
  }

 private:
  static constexpr std::size_t kChunkBytes = Block::kStandardSize;
  static constexpr std::size_t kMostChunks = 3;

  struct Chunk {
    std::uint64_t start;
    Block block;
  };

  std::string_view chunkAt(std::uint64_t start) {
    const std::size_t count = std::min(kChunkBytes, size_ - start);
    const auto known = std::ranges::find(chunks_, start, &Chunk::start);
    if (known != chunks_.end()) return {known->block.data(), count};
    if (chunks_.size() == kMostChunks) chunks_.pop_front();
    Block block(count);
    hadoopFiles()->read(path_, start, {block.data(), count});
    return {chunks_.emplace_back(start, std::move(block)).block.data(), count};
  }

  std::string path_;
  std::uint64_t size_;
  std::mutex mutex_;
  std::deque<Chunk> chunks_;
};

}  // namespace

HadoopFiles*& hadoopFiles() {
  static HadoopFiles* instance = nullptr;
  return instance;
}

std::size_t hadoopRootSize(std::string_view path) {
  constexpr std::string_view kMark = "://";
  if (hadoopFiles() == nullptr || isAddress(path) || path.starts_with("file:")) return 0;
  const std::size_t mark = path.find(kMark);
  const auto isOfScheme = [](unsigned char c) { return std::isalnum(c) != 0 || c == '+' || c == '-' || c == '.'; };
  if (mark == 0 || mark == std::string_view::npos || !std::ranges::all_of(path.substr(0, mark), isOfScheme)) return 0;
  return std::min(path.find('/', mark + kMark.size()), path.size() - 1) + 1;
}

std::shared_ptr<Input> openHadoopFile(const std::string& path, const HadoopFiles::Status& listed) {
  if (hadoopFiles()->status(path) != listed) failTo("read", path, "the file changed while the job was running");
  return std::make_shared<HadoopInput>(path, listed.size);
}

}  // namespace millrace::rt
