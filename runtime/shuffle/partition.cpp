#include "runtime/shuffle/partition.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

#include "runtime/abi/tuning.h"
#include "runtime/shuffle/range_finder.h"
#include "runtime/shuffle/record.h"
#include "runtime/shuffle/record_sorter.h"
#include "runtime/shuffle/splitters.h"

namespace millrace::rt {
namespace {

/// Enough that a range is seldom half as large again as intended.
constexpr std::size_t kSamplesPerRange = 24;
/// Blocks are filled to within about one piece.
constexpr std::size_t kPiecesPerStretch = 64;
/// Between slices, so that a record can be copied in whole vectors without harming the next slice.
constexpr std::size_t kGap = 48;
constexpr std::size_t kRangesPerTally = 64;
constexpr std::size_t kPrefetchBytes = 2048;

std::size_t pieceBytes() { return (tuning().scatterBytes / kPiecesPerStretch) + 1; }

/// Calls `visit` with the size and the range of each record, and writes the ranges, with up to kLanes more.
template <typename Visit>
void classify(const CountedPiece& piece, const RangeFinder& finder, std::uint16_t* ranges, const Visit& visit) {
  const char* record = piece.piece.bytes.begin();
  RangeFinder::Keys keys;
  std::array<std::size_t, RangeFinder::kLanes> sizes{};
  for (std::size_t done = 0; done < piece.count; done += RangeFinder::kLanes) {
    const std::size_t lanes = std::min(RangeFinder::kLanes, piece.count - done);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      __builtin_prefetch(record + kPrefetchBytes);
      const RecordParts parts = partsOf(record);
      keys[lane] = parts.key;
      sizes[lane] = parts.size;
      record += parts.size;
    }
    std::fill(keys.begin() + lanes, keys.end(), keys.front());
    finder.find(keys, ranges + done);
    for (std::size_t lane = 0; lane < lanes; ++lane) visit(ranges[done + lane], sizes[lane]);
  }
}

void deal(const CountedPiece& piece, const std::uint16_t* ranges, char** cursors) {
  const char* record = piece.piece.bytes.begin();
  for (const std::uint16_t range : std::span(ranges, piece.count)) {
    const std::size_t size = partsOf(record).size;
    char* to = std::exchange(cursors[range], cursors[range] + size);
    // The processor follows a few dozen streams by itself, and these are a thousand.
    __builtin_prefetch(to + (2 * kCacheLine), 1);
    bytes::copy<kGap>(to, record, size);
    record += size;
  }
}

}  // namespace

Partition::Partition(std::vector<Piece> records, GroupKeySize groupKeySize) {
  const std::size_t wanted = std::min(totalBytes(records) / tuning().rangeBytes, tuning().maxRanges);
  Survey survey = surveyRecords(std::move(records), wanted > 1 ? wanted * kSamplesPerRange : 0, pieceBytes());
  RecordSorter().sort(survey.sample);
  dealInto(chooseSplitters(survey.sample, std::max(wanted, 1UZ), groupKeySize), survey.pieces);
}

Partition::Partition(std::vector<Piece> records, std::span<const Splitter> splitters) {
  Survey survey = surveyRecords(std::move(records), 0, pieceBytes());
  dealInto(splitters, survey.pieces);
}

void Partition::dealInto(std::span<const Splitter> splitters, std::span<CountedPiece> pieces) {
  for (const Splitter& splitter : splitters) {
    ranges_.push_back({.startsGroup = splitter.startsGroup, .holdsOneKey = splitter.holdsOneKey});
  }

  if (ranges_.size() > 1) {
    scatterAll(pieces, RangeFinder(splitters));
  } else {
    for (auto& [piece, count] : pieces) {
      const Slice whole{.end = piece.bytes.size(), .count = count};
      stretches_.push_back({.piece = std::move(piece), .slices = {whole}});
    }
  }

  tbb::parallel_for(tbb::blocked_range(0UZ, ranges_.size(), kRangesPerTally), [&](const auto& some) {
    for (const Stretch& stretch : stretches_) {
      for (std::size_t range = some.begin(); range != some.end(); ++range) {
        ranges_[range].bytes += stretch.bytesOf(range).size();
        ranges_[range].count += stretch.slices[range].count;
      }
    }
  });
}

void Partition::scatterAll(std::span<CountedPiece> pieces, const RangeFinder& finder) {
  const std::size_t capacity = std::min(tuning().scatterBytes, Block::kStandardSize - (ranges_.size() * kGap));
  std::vector<std::span<CountedPiece>> stretches;
  while (!pieces.empty()) {
    std::size_t taken = 1;
    std::size_t size = pieces.front().piece.bytes.size();
    for (; taken < pieces.size() && size + pieces[taken].piece.bytes.size() <= capacity; ++taken) {
      size += pieces[taken].piece.bytes.size();
    }
    stretches.push_back(pieces.first(taken));
    pieces = pieces.subspan(taken);
  }
  stretches_.resize(stretches.size());
  tbb::parallel_for(0UZ, stretches.size(), [&](std::size_t i) { stretches_[i] = scatter(stretches[i], finder); });
}

Partition::Stretch Partition::scatter(std::span<CountedPiece> pieces, const RangeFinder& finder) const {
  std::size_t count = 0;
  for (const CountedPiece& piece : pieces) count += piece.count;
  const auto ranges = std::make_unique_for_overwrite<std::uint16_t[]>(count + RangeFinder::kLanes);

  // Each `end` is a size at first.
  std::vector<Slice> slices(ranges_.size());
  std::uint16_t* next = ranges.get();
  for (const CountedPiece& piece : pieces) {
    classify(piece, finder, next, [slice = slices.data()](std::size_t range, std::size_t size) {
      slice[range].end += size;
      ++slice[range].count;
    });
    next += piece.count;
  }
  std::size_t size = 0;
  for (Slice& slice : slices) {
    slice.end += size;
    size = slice.end + kGap;
  }

  const auto block = std::make_shared<Block>(size);
  std::vector<char*> cursors{block->data()};
  for (const Slice& slice : slices) cursors.push_back(block->data() + slice.end + kGap);
  next = ranges.get();
  for (CountedPiece& piece : pieces) {
    deal(piece, next, cursors.data());
    next += piece.count;
    piece = {};
  }
  return {.piece = {.block = block, .bytes = {block->data(), size}}, .slices = std::move(slices)};
}

std::string_view Partition::Stretch::bytesOf(std::size_t range) const {
  return {piece.bytes.begin() + (range == 0 ? 0 : slices[range - 1].end + kGap),
          piece.bytes.begin() + slices[range].end};
}

std::vector<Piece> Partition::piecesOf(std::size_t range) const {
  std::vector<Piece> pieces;
  pieces.reserve(stretches_.size());
  for (const Stretch& stretch : stretches_) pieces.push_back({.block = nullptr, .bytes = stretch.bytesOf(range)});
  return pieces;
}

std::vector<Partition::Share> Partition::sharesOf(std::size_t range) const {
  std::vector<Share> shares;
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < stretches_.size(); ++i) {
    const std::size_t sliceBytes = stretches_[i].bytesOf(range).size();
    if (sliceBytes == 0) continue;
    if (shares.empty() || bytes + sliceBytes > tuning().rangeBytes) {
      shares.push_back({.range = range, .begin = i});
      bytes = 0;
    }
    bytes += sliceBytes;
    shares.back().end = i + 1;
    shares.back().count += stretches_[i].slices[range].count;
  }
  return shares;
}

std::vector<std::string_view> Partition::slicesOf(const Share& share) const {
  std::vector<std::string_view> slices;
  for (std::size_t i = share.begin; i < share.end; ++i) slices.push_back(stretches_[i].bytesOf(share.range));
  return slices;
}

void Partition::listRecords(const Share& share, const char** records) const {
  const std::size_t range = share.range;
  // Slices are too short for the processor to spot as streams, so a second cursor runs ahead and fetches them.
  constexpr std::size_t kSlicesAhead = 2;
  for (std::size_t i = share.begin; i < share.end; ++i) {
    if (i + (2 * kSlicesAhead) < share.end) __builtin_prefetch(&stretches_[i + (2 * kSlicesAhead)].slices[range]);
    if (i + kSlicesAhead < share.end) {
      const std::string_view ahead = stretches_[i + kSlicesAhead].bytesOf(range).substr(0, 2 * kPrefetchBytes);
      for (std::size_t at = 0; at < ahead.size() + kCacheLine; at += kCacheLine) __builtin_prefetch(ahead.begin() + at);
    }
    forEachRecord(stretches_[i].bytesOf(range), [&](const char* record) { *records++ = record; });
  }
}

}  // namespace millrace::rt
