#include "runtime/shuffle/key_bits.h"

#include <immintrin.h>

#include <algorithm>
#include <bit>
#include <string_view>

#include "runtime/abi/tuning.h"
#include "runtime/shuffle/record.h"

namespace millrace::rt {
namespace {

using Records = std::span<const char* const>;

/// A chunk of a key. What lies past the key's end is payload, and must count as zeros.
struct Window {
  const char* data;
  const char* mask;

  [[gnu::always_inline]] Window(std::string_view key, std::size_t depth)
      : data(key.begin() + depth), mask(bytes::leadingMask(std::min(key.size() - depth, bytes::kChunk))) {}

  template <typename T>
  [[nodiscard, gnu::always_inline]] T load(std::size_t offset) const {
    return bytes::load<T>(data + offset) & bytes::load<T>(mask + offset);
  }
};

struct Variation {
  std::array<char, bytes::kChunk> bits;
  bool keysGoOn;
};

Variation variationAt(Records records, std::size_t depth) {
  const Window model(partsOf(records.front()).key, depth);
  const auto modelFirst = model.load<__m128i>(0);
  const auto modelSecond = model.load<__m128i>(bytes::kVector);
  __m128i first = _mm_setzero_si128();
  __m128i second = _mm_setzero_si128();
  std::size_t longest = 0;
  for (const char* record : records) {
    const std::string_view key = partsOf(record).key;
    const Window window(key, depth);
    first |= window.load<__m128i>(0) ^ modelFirst;
    second |= window.load<__m128i>(bytes::kVector) ^ modelSecond;
    longest = std::max(longest, key.size());
  }
  Variation variation{.bits = {}, .keysGoOn = longest > depth + bytes::kChunk};
  bytes::store(bytes::store(variation.bits.data(), first), second);
  return variation;
}

/// A word of the window that has bits to give.
struct Field {
  std::size_t offset;
  std::uint64_t mask;
  /// Where its bits go in an item.
  int shift;
};

/// What pext does, a run of adjacent bits at a time.
std::uint64_t extractByShifts(std::uint64_t word, std::uint64_t mask) {
  std::uint64_t bits = 0;
  for (int filled = 0; mask != 0;) {
    const std::uint64_t run = mask & ~(mask + (mask & -mask));
    bits |= (word & run) >> (std::countr_zero(run) - filled);
    filled += std::popcount(run);
    mask ^= run;
  }
  return bits;
}

[[gnu::target("bmi2")]] std::uint64_t extractByPext(std::uint64_t word, std::uint64_t mask) {
  return _pext_u64(word, mask);
}

template <auto Extract>
[[gnu::always_inline]] inline void packFields(Records records, std::size_t depth, std::span<const Field> fields,
                                              std::uint64_t* items) {
  const auto packFixed = [&]<std::size_t Count> [[gnu::always_inline]] () {
    std::array<Field, Count> copy{};
    std::ranges::copy(fields, copy.begin());
    for (std::size_t i = 0; i < records.size(); ++i) {
      const Window window(partsOf(records[i]).key, depth);
      std::uint64_t item = i;
#pragma unroll
      for (const Field& field : copy) {
        item |= Extract(std::byteswap(window.load<std::uint64_t>(field.offset)), field.mask) << field.shift;
      }
      items[i] = item;
    }
  };
  if (fields.size() <= 2) {
    packFixed.template operator()<2>();
  } else {
    packFixed.template operator()<4>();
  }
}

[[gnu::target("bmi2")]] void packByPext(Records records, std::size_t depth, std::span<const Field> fields,
                                        std::uint64_t* items) {
  packFields<extractByPext>(records, depth, fields, items);
}

bool hasFastPext() {
  // Before Zen 3, AMD's takes hundreds of cycles.
  return __builtin_cpu_supports("bmi2") && !__builtin_cpu_is("amdfam15h") && !__builtin_cpu_is("amdfam17h");
}

}  // namespace

KeyBits::KeyBits(Records records, std::size_t depth) : depth_(depth) {
  for (;;) {
    const Variation variation = variationAt(records, depth_);
    const std::size_t shared = bytes::mismatch(variation.bits.data(), bytes::leadingMask(0), bytes::kChunk);
    // A window that is mostly shared prefix would leave too much to a second round.
    if (variation.keysGoOn && shared > bytes::kChunk / 2) {
      depth_ += shared;
      continue;
    }
    for (std::size_t i = 0; i < masks_.size(); ++i) masks_[i] = bytes::loadOrdered(&variation.bits[i * bytes::kWord]);
    isComplete_ = !variation.keysGoOn;
    depthOfTies_ = depth_ + bytes::kChunk;
    return;
  }
}

int KeyBits::count() const {
  return std::ranges::fold_left(masks_, 0, [](int sum, std::uint64_t mask) { return sum + std::popcount(mask); });
}

void KeyBits::keepFirst(int limit) {
  for (std::size_t i = 0; i < masks_.size(); ++i) {
    const std::uint64_t all = masks_[i];
    if (limit == 0) masks_[i] = 0;
    while (std::popcount(masks_[i]) > limit) masks_[i] &= masks_[i] - 1;
    limit -= std::popcount(masks_[i]);
    if (masks_[i] == all) continue;
    const auto firstDropped = static_cast<std::size_t>(std::countl_zero(all ^ masks_[i]));
    depthOfTies_ = std::min(depthOfTies_, depth_ + (i * bytes::kWord) + (firstDropped / 8));
    isComplete_ = false;
  }
}

void KeyBits::pack(Records records, int indexBits, std::uint64_t* items) const {
  std::array<Field, bytes::kChunk / bytes::kWord> fields{};
  std::size_t used = 0;
  int shift = indexBits + count();
  for (std::size_t i = 0; i < masks_.size(); ++i) {
    shift -= std::popcount(masks_[i]);
    if (masks_[i] != 0) fields[used++] = {.offset = i * bytes::kWord, .mask = masks_[i], .shift = shift};
  }
  if (tuning().allowBmi2 && hasFastPext()) {
    packByPext(records, depth_, {fields.data(), used}, items);
  } else {
    packFields<extractByShifts>(records, depth_, {fields.data(), used}, items);
  }
}

}  // namespace millrace::rt
