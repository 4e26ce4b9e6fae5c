#include "runtime/text/chain.h"

#include <tmmintrin.h>

#include <algorithm>
#include <bit>

#include "runtime/values/byte_vector.h"

namespace millrace::rt {

namespace {

using enum link::Repeat::Greed;

__m128i load(const char* bytes) { return _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes)); }

}  // namespace

std::optional<Chain> Chain::of(std::span<const Link> links) {
  Chain chain;
  bool takesText = false;
  for (const Link& each : links) {
    if (const auto* edge = std::get_if<link::GroupEdge>(&each)) {
      chain.edges_.push_back({edge->number, chain.steps_.size() - 1, chain.steps_.back().literalSize});
    } else if (chain.end_ || (std::holds_alternative<link::TextStart>(each) && &each != links.data())) {
      return std::nullopt;
    } else if (const auto* end = std::get_if<link::TextEnd>(&each)) {
      chain.end_ = *end;
    } else if (const auto* repeat = std::get_if<link::Repeat>(&each)) {
      chain.add(*repeat);
      takesText = takesText || repeat->least != 0;
    } else {
      chain.isAnchored_ = true;
    }
    if (chain.steps_.size() > kMostSteps) return std::nullopt;
  }
  if (!takesText) return std::nullopt;
  for (std::size_t i = 0; i < chain.steps_.size(); ++i) chain.steps_[i].hasChoices = chain.hasChoices(i);
  chain.choosePivot();
  return chain;
}

void Chain::add(const link::Repeat& repeat) {
  const bool isLiteral = repeat.least == 1 && repeat.most == 1 && repeat.members.count() == 1;
  if (!isLiteral || steps_.back().literalSize == kVector) steps_.emplace_back();
  Step& step = steps_.back();
  if (!isLiteral) step.repeat = repeat;
  for (std::size_t byte = 0; byte < repeat.members.size(); ++byte) {
    if (!repeat.members[byte]) continue;
    if (isLiteral) {
      step.literal[step.literalSize++] = static_cast<char>(byte);
    } else {
      step.table[byte % kVector] = static_cast<char>(step.table[byte % kVector] | (1 << (byte / kVector)));
    }
  }
}

bool Chain::hasChoices(std::size_t step) const {
  const link::Repeat& repeat = steps_[step].repeat;
  if (repeat.least == repeat.most || repeat.greed == Possessive) return false;
  if (steps_[step].literalSize != 0) return repeat.members[steps_[step].literal.front()];
  if (step + 1 == steps_.size()) return repeat.greed == Lazy;
  const link::Repeat& next = steps_[step + 1].repeat;
  return next.least == 0 || (repeat.members & next.members).any();
}

void Chain::choosePivot() {
  for (std::size_t i = 0; i < steps_.size() && !pivot_; ++i) {
    lead_ |= steps_[i].repeat.members;
    longestLead_ += steps_[i].repeat.most;
    if (steps_[i].literalSize != 0) pivot_ = i;
  }
}

class Chain::Search {
 public:
  Search(const Chain& chain, Str text)
      : chain_(chain),
        steps_(chain.steps_),
        text_(text.data),
        size_(text.size),
        fuel_((2 * std::int64_t{text.size}) + std::ssize(steps_)) {}

  Outcome run(std::size_t from, std::size_t* edges) {
    if (!find(from)) return fuel_ < 0 ? Outcome::GaveUp : Outcome::Absent;
    edges[0] = literalStarts_.front();
    edges[1] = literalStarts_[steps_.size() - 1] + steps_.back().literalSize;
    for (const Edge& edge : chain_.edges_) edges[edge.number] = literalStarts_[edge.step] + edge.offset;
    return Outcome::Found;
  }

 private:
  bool find(std::size_t from) {
    if (chain_.isAnchored_) return from == 0 && matchesFrom(0, 0);
    if (!chain_.pivot_) return matchesBetween(from, size_);
    while (fuel_ >= 0) {
      const std::size_t pivot = findLiteral(steps_[*chain_.pivot_], from);
      if (pivot >= size_) break;
      std::size_t start = pivot;
      while (start > from && pivot - start < chain_.longestLead_ && chain_.lead_[text_[start - 1]]) --start;
      if (matchesBetween(start, pivot + 1)) return true;
      from = pivot + 1;
    }
    return false;
  }

  /// Tries each start in `[begin, end)`.
  bool matchesBetween(std::size_t begin, std::size_t end) {
    // The first step is only a literal.
    const Step* first = steps_.front().literalSize == 0 && steps_[1].repeat.least != 0 ? &steps_[1] : nullptr;
    for (; fuel_ >= 0; ++begin) {
      if (first != nullptr) begin = endOfRun<false>(*first, begin, end);
      if (begin >= end) break;
      if (matchesFrom(0, begin)) return true;
      // A later start within this run could end it only where this one has.
      if (first != nullptr && first->repeat.most == link::Repeat::kUnbounded)
        begin = endOfRun<true>(*first, begin, end);
    }
    return false;
  }

  bool matchesFrom(std::size_t index, std::size_t at) {
    for (; index < steps_.size(); ++index) {
      const Step& step = steps_[index];
      const std::size_t shortest = at + step.repeat.least;
      if (step.repeat.most != 0) at = endOfRun<true>(step, at, std::min(size_, at + step.repeat.most));
      if (at < shortest) return false;
      if (step.hasChoices && at > shortest) return matchesAnyRun(index, shortest, at);
      if (!hasLiteralAt(step, at)) return false;
      literalStarts_[index] = at;
      at += step.literalSize;
    }
    return !chain_.end_ || at == size_ || (chain_.end_->allowsNewline && at + 1 == size_ && text_[at] == '\n');
  }

  /// Tries each end of a step's run, in the order of its greed.
  bool matchesAnyRun(std::size_t index, std::size_t shortest, std::size_t longest) {
    const Step& step = steps_[index];
    for (std::size_t tried = 0; tried <= longest - shortest && --fuel_ >= 0; ++tried) {
      const std::size_t at = step.repeat.greed == Lazy ? shortest + tried : longest - tried;
      literalStarts_[index] = at;
      if (hasLiteralAt(step, at) && matchesFrom(index + 1, at + step.literalSize)) return true;
    }
    return false;
  }

  /// The end of the members, or of the others, that start at `at`. It stops at `limit`.
  template <bool OfMembers>
  [[gnu::always_inline]] std::size_t endOfRun(const Step& step, std::size_t at, std::size_t limit) {
    const __m128i table = load(step.table.data());
    const __m128i bits = _mm_setr_epi8(1, 2, 4, 8, 16, 32, 64, -128, 0, 0, 0, 0, 0, 0, 0, 0);
    for (; at < limit; at += kVector) {
      --fuel_;
      const __m128i bytes = load(text_ + at);
      const __m128i high = _mm_srli_epi16(bytes, 4) & _mm_set1_epi8(0xF);
      const __m128i found = _mm_shuffle_epi8(table, bytes) & _mm_shuffle_epi8(bits, high);
      const auto others = static_cast<std::uint16_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(found, _mm_setzero_si128())));
      if (const auto stops = static_cast<std::uint16_t>(OfMembers ? others : ~others); stops != 0)
        return std::min(limit, at + std::countr_zero(stops));
    }
    return limit;
  }

  [[nodiscard, gnu::always_inline]] bool hasLiteralAt(const Step& step, std::size_t at) const {
    const std::uint64_t differing =
        ByteVector<kVector>(text_ + at).differentFrom(ByteVector<kVector>(step.literal.data()));
    return bytesBefore<kVector>(differing) >= step.literalSize && at + step.literalSize <= size_;
  }

  /// The first place from `at` on that has the literal's first and last bytes, or else one past the text.
  [[nodiscard]] std::size_t findLiteral(const Step& step, std::size_t at) const {
    constexpr int kWidth = 32;
    const std::size_t last = step.literalSize - 1;
    for (; at < size_; at += kWidth) {
      const std::uint64_t found = ByteVector<kWidth>(text_ + at).equalTo(step.literal.front()) &
                                  ByteVector<kWidth>(text_ + at + last).equalTo(step.literal[last]);
      if (found != 0) return at + std::countr_zero(found);
    }
    return size_;
  }

  const Chain& chain_;
  std::span<const Step> steps_;
  const char* text_;
  std::size_t size_;
  std::int64_t fuel_;
  std::array<std::size_t, kMostSteps> literalStarts_;
};

Chain::Outcome Chain::search(Str text, std::size_t from, std::size_t* edges) const {
  return Search(*this, text).run(from, edges);
}

}  // namespace millrace::rt
