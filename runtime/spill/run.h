#pragma once

#include <tbb/enumerable_thread_specific.h>

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "runtime/memory/block_writer.h"
#include "runtime/spill/spill_file.h"

namespace millrace::rt {

/// Some records on disk, in input order.
struct Chunk {
  std::string leastKey;
  std::string greatestKey;
  std::size_t size = 0;
  std::shared_ptr<const SpillFile> file;
  std::uint64_t offset = 0;
  /// Less than `size` if it is compressed.
  std::size_t storedSize = 0;

  /// Fills `size` bytes. Throws JobError.
  void read(char* into) const;
};

/// No key of a chunk is above any of the next.
using Run = std::deque<Chunk>;

class RunWriter {
 public:
  explicit RunWriter(std::string tempDir) : tempDir_(std::move(tempDir)) {}

  /// Deals records into chunks without sorting them, in parallel, and lets go of them. Throws JobError.
  [[nodiscard]] Run write(std::vector<Piece> records);

 private:
  /// What one thread writes with. Writes to one file would take turns.
  struct Lane {
    std::shared_ptr<SpillFile> file;
    Block plain;
    Block packed;
    // Of late.
    double bytesWritten = 0;
    double secondsWriting = 0;
    /// Chunks to leave as they are, since one did not shrink.
    int rest = 0;
  };

  Chunk writeChunk(Lane& lane, const std::vector<std::string_view>& slices);
  static std::string_view compressIfItPays(Lane& lane, std::string_view plain);

  std::string tempDir_;
  tbb::enumerable_thread_specific<Lane> lanes_;
};

}  // namespace millrace::rt
