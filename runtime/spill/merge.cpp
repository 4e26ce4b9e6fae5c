#include "runtime/spill/merge.h"

#include <tbb/parallel_for.h>
#include <tbb/parallel_for_each.h>

#include <cstring>
#include <ranges>

#include "runtime/shuffle/record.h"
#include "runtime/spill/budget.h"

namespace millrace::rt {
namespace {

/// Leaves in `piece` the records that follow `cut`, in a block of their own, and gives the others.
Piece splitOff(Piece& piece, const Cut& cut, std::ptrdiff_t run) {
  char* const begin = const_cast<char*>(piece.bytes.begin());
  char* end = begin;
  std::string later;
  later.reserve(piece.bytes.size());
  for (const char* record = begin; record != piece.bytes.end();) {
    const auto [key, size] = partsOf(record);
    if (cut.follows(key, run)) {
      std::memmove(end, record, size);
      end += size;
    } else {
      later.append(record, size);
    }
    record += size;
  }
  const auto block = std::make_shared<Block>(later.size());
  std::ranges::copy(later, block->data());
  Piece earlier = std::exchange(piece, {.block = block, .bytes = {block->data(), later.size()}});
  earlier.bytes = {begin, end};
  return earlier;
}

std::size_t largestChunkOf(const std::vector<Run>& runs) {
  return std::ranges::max(runs | std::views::join | std::views::transform(&Chunk::size));
}

}  // namespace

std::optional<std::size_t> Merge::nextRun() const {
  std::optional<std::size_t> next;
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    if (!runs_[run].empty() && (!next || runs_[run].front().leastKey < runs_[*next].front().leastKey)) next = run;
  }
  return next;
}

std::optional<Cut> Merge::load() {
  // A large budget is no reason to hold much of it at once.
  constexpr std::size_t kMostBytes = std::size_t{512} << 20;
  std::vector<std::pair<std::size_t, std::size_t>> added;
  BlockWriter room;
  std::optional<std::size_t> run = nextRun();
  for (std::size_t bytes = 0; run && bytes <= std::min(mergeBytes(), kMostBytes); run = nextRun()) {
    Chunk& chunk = runs_[*run].front();
    bytes += chunk.size;
    room.commit(room.reserve(chunk.size) + chunk.size);
    added.emplace_back(*run, loaded_[*run].size());
    loaded_[*run].push_back({.chunk = std::move(chunk), .piece = room.take().front()});
    runs_[*run].pop_front();
  }
  tbb::parallel_for_each(added, [&](const auto& place) {
    const Loaded& loaded = loaded_[place.first][place.second];
    loaded.chunk.read(const_cast<char*>(loaded.piece.bytes.begin()));
  });
  if (!run) return std::nullopt;
  return Cut{.prefix = runs_[*run].front().leastKey, .lastRun = static_cast<std::ptrdiff_t>(*run)};
}

std::vector<Piece> Merge::takeBefore(const Cut& cut) {
  std::vector<std::vector<Piece>> taken(runs_.size());
  tbb::parallel_for(std::ptrdiff_t{0}, std::ssize(runs_), [&](std::ptrdiff_t run) {
    for (auto& [chunk, piece] : loaded_[run]) {
      if (!cut.follows(chunk.leastKey, run)) continue;
      Piece earlier = cut.follows(chunk.greatestKey, run) ? std::exchange(piece, {}) : splitOff(piece, cut, run);
      if (!earlier.bytes.empty()) taken[run].push_back(std::move(earlier));
    }
    std::erase_if(loaded_[run], [](const Loaded& each) { return each.piece.bytes.empty(); });
  });
  return {std::from_range, taken | std::views::join | std::views::as_rvalue};
}

std::vector<Run> makeFewer(std::vector<Run> runs, const std::string& tempDir) {
  constexpr std::size_t kLeastWays = 8;
  while (true) {
    const std::size_t ways = std::max(mergeBytes() / largestChunkOf(runs), kLeastWays);
    if (runs.size() <= ways) return runs;
    RunWriter writer(tempDir);
    std::vector<Run> fewer;
    for (auto next = runs.begin(); next != runs.end();) {
      // No more are merged than it takes.
      const auto left = static_cast<std::size_t>(runs.end() - next);
      const std::size_t count =
          fewer.size() + left <= ways ? 1 : std::min({ways, left, fewer.size() + left - ways + 1});
      std::vector<Run> some(std::make_move_iterator(next),
                            std::make_move_iterator(next + static_cast<std::ptrdiff_t>(count)));
      next += static_cast<std::ptrdiff_t>(count);
      if (count == 1) {
        fewer.push_back(std::move(some.front()));
        continue;
      }
      Merge merge(std::move(some));
      Run& merged = fewer.emplace_back();
      for (bool hasMore = true; hasMore;) {
        const std::optional<Cut> cut = merge.load();
        hasMore = cut.has_value();
        merged.append_range(writer.write(merge.takeBefore(cut.value_or(Cut()))) | std::views::as_rvalue);
      }
    }
    runs = std::move(fewer);
  }
}

}  // namespace millrace::rt
