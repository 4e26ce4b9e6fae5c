#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/memory/block_writer.h"
#include "runtime/shuffle/range_shuffle.h"
#include "runtime/shuffle/splitters.h"
#include "runtime/shuffle/survey.h"

namespace millrace::rt {

class RangeFinder;

/// Records dealt into ascending ranges of keys. Within a range they are still in input order.
///
/// Each stretch of the input becomes one block, in which a range's records are one slice. No thread writes where
/// another does, no range needs a buffer of its own, and a stretch's old block is free for the next as soon as it is
/// dealt.
class Partition {
 public:
  struct Range {
    std::size_t bytes = 0;
    std::size_t count = 0;
    /// False if the range before may hold part of its first group.
    bool startsGroup = true;
    /// If so, it is sorted already.
    bool holdsOneKey = false;
  };

  /// The `count` records that a range has in stretches `[begin, end)`.
  struct Share {
    std::size_t range = 0;
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t count = 0;
  };

  /// Works in parallel. A null `groupKeySize` makes each key a group.
  Partition(std::vector<Piece> records, GroupKeySize groupKeySize);
  /// The same where the ranges have been chosen already. There are at most kMostRanges.
  Partition(std::vector<Piece> records, std::span<const Splitter> splitters);
  static constexpr std::size_t kMostRanges = std::size_t{16} << 10;

  [[nodiscard]] std::span<const Range> ranges() const { return ranges_; }
  /// A range's bytes, in pieces that the partition must outlive.
  [[nodiscard]] std::vector<Piece> piecesOf(std::size_t range) const;
  [[nodiscard]] Share wholeOf(std::size_t range) const {
    return {.range = range, .begin = 0, .end = stretches_.size(), .count = ranges_[range].count};
  }
  /// A range in consecutive shares, none empty, each of one slice or of at most the size that ranges aim for.
  [[nodiscard]] std::vector<Share> sharesOf(std::size_t range) const;
  [[nodiscard]] std::vector<std::string_view> slicesOf(const Share& share) const;
  /// Writes where each of a share's records is, and brings them into the cache.
  void listRecords(const Share& share, const char** records) const;

 private:
  struct Slice {
    /// It starts a gap after the end of the slice before.
    std::size_t end = 0;
    std::size_t count = 0;
  };

  struct Stretch {
    Piece piece;
    /// One for each range.
    std::vector<Slice> slices;

    [[nodiscard]] std::string_view bytesOf(std::size_t range) const;
  };

  void dealInto(std::span<const Splitter> splitters, std::span<CountedPiece> pieces);
  void scatterAll(std::span<CountedPiece> pieces, const RangeFinder& finder);
  /// Lets go of the pieces.
  [[nodiscard]] Stretch scatter(std::span<CountedPiece> pieces, const RangeFinder& finder) const;

  std::vector<Range> ranges_;
  std::vector<Stretch> stretches_;
};

}  // namespace millrace::rt
