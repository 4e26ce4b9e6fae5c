#include "runtime/join/join_side.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <span>
#include <utility>

#include "runtime/abi/tuning.h"
#include "runtime/shuffle/record.h"

namespace millrace::rt {

JoinSide::JoinSide(std::vector<Piece> records, std::size_t sampleSize) : bytes(totalBytes(records)) {
  Survey survey = surveyRecords(std::move(records), sampleSize, tuning().morselBytes);
  sample = std::move(survey.sample);
  for (auto& [piece, count] : survey.pieces) {
    parts.push_back({.piece = std::move(piece), .firstRow = rows, .rows = count});
    rows += count;
  }
}

MatchMarks::MatchMarks(const JoinSide& right, const Allocate& allocate)
    : parts_(right.parts), marks_(std::make_shared<Block>(allocate(right.rows))) {
  tbb::parallel_for(0UZ, parts_.size(),
                    [&](std::size_t i) { std::fill_n(data() + parts_[i].firstRow, parts_[i].rows, 0); });
}

std::vector<PairBatch> MatchMarks::unmatched() const {
  std::vector<PairBatch> batches(parts_.size());
  tbb::parallel_for(0UZ, parts_.size(), [&](std::size_t i) {
    const std::span<const std::uint8_t> marks(data() + parts_[i].firstRow, parts_[i].rows);
    batches[i].count = static_cast<std::size_t>(std::ranges::count(marks, 0));
    batches[i].fill = [piece = parts_[i].piece, marks, owner = marks_](std::size_t skip, std::span<JoinPair> pairs) {
      const char* record = piece.bytes.begin();
      auto mark = marks.begin();
      for (; skip != 0; record = rt_record_next(record)) skip -= 1U - *mark++;
      for (std::size_t done = 0; done != pairs.size(); record = rt_record_next(record)) {
        pairs[done] = {.left = nullptr, .right = record};
        done += 1U - *mark++;
      }
    };
  });
  return batches;
}

}  // namespace millrace::rt
