#include "runtime/join/join_entries.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <span>
#include <utility>

#include "runtime/abi/tuning.h"
#include "runtime/join/join_layout.h"

namespace millrace::rt::join {
namespace {

/// Enough for any machine's threads to share evenly. Each has a cursor for every area.
constexpr std::size_t kMostStretches = 512;
constexpr std::size_t kPrefetchBytes = 128;

/// Partition `p` is areas `2p` and, for its hot hash, `2p + 1`.
class Areas {
 public:
  /// Takes a majority vote in each partition. If no hash has a majority, it does not matter which one wins.
  Areas(std::span<const char* const> sample, std::size_t partitions) : hotHashes_(partitions) {
    std::vector<int> leads(partitions);
    for (const char* record : sample) {
      if (partsOf(record).key.empty()) continue;
      const std::uint64_t hash = hashOf(record);
      const std::size_t partition = scaleHash(hash, partitions);
      if (leads[partition] == 0) hotHashes_[partition] = hash;
      leads[partition] += hotHashes_[partition] == hash ? 1 : -1;
    }
  }

  [[nodiscard]] std::size_t count() const { return 2 * hotHashes_.size(); }
  [[nodiscard]] static bool isHot(std::size_t area) { return area % 2 != 0; }

  /// Calls `visit` with each record whose key is not null, its area and its row number.
  template <typename Visit>
  void classify(const JoinSide::Part& part, const Visit& visit) const {
    const std::span<const std::uint64_t> hotHashes = hotHashes_;
    std::size_t nextRow = part.firstRow;
    forEachRecord(part.piece.bytes, [&](const char* record) {
      const std::size_t row = nextRow++;
      const RecordParts parts = partsOf(record);
      if (parts.key.empty()) return;
      const std::uint64_t hash = hashOf(record);
      const std::size_t partition = scaleHash(hash, hotHashes.size());
      visit(std::string_view(record, parts.size), (2 * partition) + (hotHashes[partition] == hash ? 1 : 0), row);
    });
  }

 private:
  std::vector<std::uint64_t> hotHashes_;
};

/// Consecutive parts that one task deals.
struct Stretch {
  std::span<JoinSide::Part> parts;
  /// For each area: at first how many bytes the stretch has for it, and then where they go.
  std::vector<std::size_t> cursors;
};

std::vector<Stretch> stretchesOf(JoinSide& side) {
  const std::size_t wanted = std::max(side.bytes / kMostStretches, tuning().morselBytes);
  std::vector<Stretch> stretches;
  for (auto part = side.parts.begin(); part != side.parts.end();) {
    const auto first = part;
    for (std::size_t bytes = 0; bytes < wanted && part != side.parts.end(); ++part) bytes += part->piece.bytes.size();
    stretches.push_back({.parts = {first, part}});
  }
  return stretches;
}

/// Turns the stretches' sizes into cursors. Returns where each area starts, and then where the last ends.
std::vector<std::size_t> placeAreas(std::span<Stretch> stretches, std::size_t areas) {
  std::vector<std::size_t> bounds(areas + 1);
  for (Stretch& stretch : stretches) {
    for (std::size_t area = 0; area < areas; ++area) {
      bounds[area + 1] += std::exchange(stretch.cursors[area], bounds[area + 1]);
    }
  }
  for (std::size_t area = 0; area < areas; ++area) bounds[area + 1] += bounds[area];
  for (Stretch& stretch : stretches) {
    for (std::size_t area = 0; area < areas; ++area) stretch.cursors[area] += bounds[area];
  }
  return bounds;
}

}  // namespace

std::size_t partitionsFor(std::size_t bytes) {
  return std::clamp(bytes / tuning().morselBytes, 1UZ, tuning().maxRanges);
}

Entries dealEntries(JoinSide side, std::size_t partitions, std::size_t prefix, const Allocate& allocate) {
  const Areas areas(side.sample, partitions);
  std::vector<Stretch> stretches = stretchesOf(side);
  tbb::parallel_for(0UZ, stretches.size(), [&](std::size_t i) {
    stretches[i].cursors.resize(areas.count());
    for (const JoinSide::Part& part : stretches[i].parts) {
      areas.classify(part, [sizes = stretches[i].cursors.data(), prefix](auto record, std::size_t area, auto /*row*/) {
        sizes[area] += prefix + record.size();
      });
    }
  });

  const std::vector<std::size_t> bounds = placeAreas(stretches, areas.count());
  Entries entries{.block = allocate(bounds.back()), .partitions = {}, .prefix = prefix, .rows = side.rows};
  for (std::size_t area = 0; area < areas.count(); area += 2) {
    entries.partitions.push_back({.begin = bounds[area], .hotBegin = bounds[area + 1], .end = bounds[area + 2]});
  }

  tbb::parallel_for(0UZ, stretches.size(), [&](std::size_t i) {
    const auto deal = [base = entries.block.data(), cursors = stretches[i].cursors.data(), ends = &bounds[1], prefix](
                          std::string_view record, std::size_t area, std::uint64_t row) {
      char* entry = base + cursors[area];
      // The processor follows a few dozen streams by itself, and these may be a thousand.
      __builtin_prefetch(entry + kPrefetchBytes, 1);
      cursors[area] += prefix + record.size();
      if (prefix == kMarkingPrefix) bytes::store(entry, row);
      entry[prefix - 1] = Areas::isHot(area) && cursors[area] != ends[area] ? kChainGoesOn : char{0};
      std::ranges::copy(record, entry + prefix);
    };
    for (JoinSide::Part& part : stretches[i].parts) {
      areas.classify(part, deal);
      part.piece = {};
    }
  });
  return entries;
}

}  // namespace millrace::rt::join
