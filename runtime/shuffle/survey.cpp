#include "runtime/shuffle/survey.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <span>
#include <utility>

#include "runtime/shuffle/record.h"
#include "runtime/values/hash.h"

namespace millrace::rt {
namespace {

constexpr std::size_t kPrefetchBytes = 2048;

/// Takes the record at one byte out of each stride. The byte is jittered, lest it fall in step with the data.
struct Sampler {
  std::span<const char*> sample;
  std::size_t stride;

  [[nodiscard]] std::size_t positionOf(std::size_t index) const {
    return index < sample.size() ? (index * stride) + (rt_hash_word(index) % stride)
                                 : std::numeric_limits<std::size_t>::max();
  }
};

/// `offset` is where the piece starts in the whole input.
std::vector<CountedPiece> walk(const Piece& piece, std::size_t offset, Sampler sampler, std::size_t pieceBytes) {
  std::size_t index = offset / sampler.stride;
  if (sampler.positionOf(index) < offset) ++index;
  std::size_t sampleAt = sampler.positionOf(index) - offset;

  std::vector<CountedPiece> parts;
  const std::string_view all = piece.bytes;
  for (std::size_t at = 0; at < all.size();) {
    const std::size_t begin = at;
    const std::size_t cut = std::min(all.size(), begin + pieceBytes);
    std::size_t count = 0;
    for (; at < cut; ++count) {
      const char* record = all.begin() + at;
      __builtin_prefetch(record + kPrefetchBytes);
      at += partsOf(record).size;
      while (sampleAt < at) [[unlikely]] {
        sampler.sample[index] = record;
        sampleAt = sampler.positionOf(++index) - offset;
      }
    }
    parts.push_back({.piece = {.block = piece.block, .bytes = all.substr(begin, at - begin)}, .count = count});
  }
  return parts;
}

}  // namespace

std::size_t totalBytes(const std::vector<Piece>& pieces) {
  return std::ranges::fold_left(pieces, std::size_t{0},
                                [](std::size_t sum, const Piece& piece) { return sum + piece.bytes.size(); });
}

Survey surveyRecords(std::vector<Piece> records, std::size_t sampleSize, std::size_t pieceBytes) {
  std::vector<std::size_t> offsets{0};
  for (const Piece& piece : records) offsets.push_back(offsets.back() + piece.bytes.size());

  const std::size_t stride = (offsets.back() / (sampleSize + 1)) + 1;
  Survey survey{.pieces = {}, .sample = std::vector<const char*>(std::min(sampleSize, offsets.back() / stride))};
  const Sampler sampler{.sample = survey.sample, .stride = stride};
  std::vector<std::vector<CountedPiece>> parts(records.size());
  tbb::parallel_for(std::size_t{0}, records.size(), [&](std::size_t i) {
    parts[i] = walk(std::exchange(records[i], {}), offsets[i], sampler, pieceBytes);
  });
  for (auto& part : parts) std::ranges::move(part, std::back_inserter(survey.pieces));
  return survey;
}

}  // namespace millrace::rt
