#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/join/pair_source.h"
#include "runtime/memory/block_writer.h"
#include "runtime/shuffle/survey.h"

namespace millrace::rt {

/// One side's records, numbered, in parts of about a morsel each.
struct JoinSide {
  struct Part {
    Piece piece;
    std::size_t firstRow;
    std::size_t rows;
  };

  /// Works in parallel, and samples up to `sampleSize` records on the way.
  explicit JoinSide(std::vector<Piece> records, std::size_t sampleSize = 0);

  std::vector<Part> parts;
  std::vector<const char*> sample;
  std::size_t rows = 0;
  std::size_t bytes = 0;
};

/// A byte for each right record, which is set once it has a match. All start clear.
class MatchMarks {
 public:
  MatchMarks(const JoinSide& right, const Allocate& allocate);

  [[nodiscard]] std::uint8_t* data() const { return reinterpret_cast<std::uint8_t*>(marks_->data()); }
  /// The records whose mark is clear, in order, with no left record. The batches keep alive all that they need.
  [[nodiscard]] std::vector<PairBatch> unmatched() const;

 private:
  std::vector<JoinSide::Part> parts_;
  std::shared_ptr<Block> marks_;
};

}  // namespace millrace::rt
