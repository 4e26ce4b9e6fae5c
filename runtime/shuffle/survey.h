#pragma once

#include <cstddef>
#include <vector>

#include "runtime/memory/block_writer.h"

namespace millrace::rt {

/// A piece whose records have been counted.
struct CountedPiece {
  Piece piece;
  std::size_t count;
};

/// What one parallel walk over a shuffle's input finds out.
struct Survey {
  /// The input, in order, cut small enough to be packed tightly into blocks.
  std::vector<CountedPiece> pieces;
  /// Records from evenly spread bytes of the input, in its order. They do not depend on how it was cut into pieces.
  std::vector<const char*> sample;
};

[[nodiscard]] std::size_t totalBytes(const std::vector<Piece>& pieces);

/// Samples `sampleSize` records, or fewer if the input has fewer bytes, and cuts pieces after `pieceBytes`.
[[nodiscard]] Survey surveyRecords(std::vector<Piece> records, std::size_t sampleSize, std::size_t pieceBytes);

}  // namespace millrace::rt
