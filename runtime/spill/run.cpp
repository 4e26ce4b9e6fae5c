#include "runtime/spill/run.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <zstd.h>

#include <chrono>

#include "runtime/abi/tuning.h"
#include "runtime/shuffle/partition.h"
#include "runtime/shuffle/record.h"
#include "runtime/shuffle/record_sorter.h"

namespace millrace::rt {
namespace {

/// No key is a prefix of another.
bool isBelow(std::string_view a, std::string_view b) {
  const std::size_t same = bytes::mismatch(a.begin(), b.begin(), a.size());
  return same < a.size() && static_cast<unsigned char>(a[same]) < static_cast<unsigned char>(b.begin()[same]);
}

}  // namespace

void Chunk::read(char* into) const {
  if (storedSize == size) {
    file->read(offset, {into, size});
    return;
  }
  const Block packed(storedSize);
  file->read(offset, {packed.data(), storedSize});
  if (ZSTD_decompress(into, size, packed.data(), storedSize) != size) throw JobError("spilled rows came back damaged");
}

Run RunWriter::write(std::vector<Piece> records) {
  return tbb::this_task_arena::isolate([&] {
    const Partition partition(std::move(records), nullptr);
    std::vector<Partition::Share> shares;
    for (std::size_t range = 0; range < partition.ranges().size(); ++range) {
      if (partition.ranges()[range].holdsOneKey) {
        shares.append_range(partition.sharesOf(range));
      } else if (partition.ranges()[range].count != 0) {
        shares.push_back(partition.wholeOf(range));
      }
    }
    Run run(shares.size());
    tbb::parallel_for(0UZ, shares.size(),
                      [&](std::size_t i) { run[i] = writeChunk(lanes_.local(), partition.slicesOf(shares[i])); });
    for (Lane& lane : lanes_) {
      lane.plain = Block();
      lane.packed = Block();
    }
    return run;
  });
}

Chunk RunWriter::writeChunk(Lane& lane, const std::vector<std::string_view>& slices) {
  std::size_t size = 0;
  for (const std::string_view slice : slices) size += slice.size();
  char* const plain = scratchIn<char>(lane.plain, size).data();
  for (char* end = plain; const std::string_view slice : slices) end = std::ranges::copy(slice, end).out;
  std::string_view least = partsOf(plain).key;
  std::string_view greatest = least;
  forEachRecord({plain, size}, [&](const char* record) {
    const std::string_view key = partsOf(record).key;
    if (isBelow(key, least)) least = key;
    if (isBelow(greatest, key)) greatest = key;
  });

  if (lane.file == nullptr) lane.file = std::make_shared<SpillFile>(tempDir_);
  const std::string_view stored = compressIfItPays(lane, {plain, size});
  const std::uint64_t offset = lane.file->claim(stored.size());
  const auto start = std::chrono::steady_clock::now();
  lane.file->write(offset, stored);
  constexpr double kKept = 0.99;
  lane.secondsWriting =
      (kKept * lane.secondsWriting) + std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  lane.bytesWritten = (kKept * lane.bytesWritten) + static_cast<double>(stored.size());
  return {.leastKey = std::string(least),
          .greatestKey = std::string(greatest),
          .size = size,
          .file = lane.file,
          .offset = offset,
          .storedSize = stored.size()};
}

// While the page cache takes the writes, they are several times as fast as any compression.
std::string_view RunWriter::compressIfItPays(Lane& lane, std::string_view plain) {
  constexpr int kLevel = -1;
  constexpr int kChunksOfRest = 16;
  if (lane.bytesWritten >= lane.secondsWriting * tuning().slowDiskBytesPerSecond || lane.rest-- > 0) return plain;
  const std::span room = scratchIn<char>(lane.packed, plain.size() / 5 * 4);
  const std::size_t size = ZSTD_compress(room.data(), room.size(), plain.data(), plain.size(), kLevel);
  const bool hasShrunk = ZSTD_isError(size) == 0;
  lane.rest = hasShrunk ? 0 : kChunksOfRest;
  return hasShrunk ? std::string_view(room.data(), size) : plain;
}

}  // namespace millrace::rt
