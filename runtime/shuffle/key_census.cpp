#include "runtime/shuffle/key_census.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "runtime/memory/block.h"
#include "runtime/shuffle/fold_key.h"

namespace millrace::rt {

namespace {

constexpr std::size_t kRowsCountedWhole = std::size_t{1} << 16;
constexpr std::size_t kOneIn = 64;
constexpr std::size_t kMostKeys = std::size_t{1} << 14;

}  // namespace

void KeyCensus::count(std::span<const std::uint64_t> hashes, const char* items, std::size_t itemSize,
                      std::size_t keyWords) {
  const std::size_t stride = rowCount_ < kRowsCountedWhole ? 1 : kOneIn;
  isExact_ = isExact_ && stride == 1;
  rowCount_ += hashes.size();
  // The start varies, so that the sample does not fall in step with a pattern in the input.
  for (std::size_t i = rt_hash_combine(rowCount_, 1) % stride; i < hashes.size(); i += stride) {
    Key& key = keys_[hashes[i]];
    if (key.rows == 0) {
      const std::string_view text = FoldKey::textAt(items + (i * itemSize), keyWords);
      // A packed key has no text, and lies in the words themselves.
      key.bytes.assign(text.begin(), std::max(text.size(), keyWords * bytes::kWord)).append(kPadding, '\0');
      key.size = text.size();
    }
    key.rows += static_cast<std::int64_t>(stride);
  }
  if (keys_.size() > kMostKeys) dropLighterHalf();
}

void KeyCensus::dropLighterHalf() {
  std::vector<std::int64_t> rows(std::from_range, keys_ | std::views::values | std::views::transform(&Key::rows));
  const auto middle = rows.begin() + (std::ssize(rows) / 2);
  std::ranges::nth_element(rows, middle);
  std::erase_if(keys_, [&](const auto& each) { return each.second.rows <= *middle; });
  isExact_ = false;
}

void KeyCensus::merge(const KeyCensus& other) {
  for (const auto& [hash, key] : other.keys_) {
    if (const auto [known, isNew] = keys_.emplace(hash, key); !isNew) known->second.rows += key.rows;
  }
  isExact_ = isExact_ && other.isExact_;
  rowCount_ += other.rowCount_;
}

std::vector<KeyCensus::Key> KeyCensus::heaviest(std::size_t count) const {
  std::vector<Key> keys(std::min(count, keys_.size()));
  std::ranges::partial_sort_copy(std::views::values(keys_), keys, [](const Key& a, const Key& b) {
    return a.rows != b.rows ? a.rows > b.rows : a.bytes < b.bytes;
  });
  // So few hits of a sample are chance.
  if (!isExact_) std::erase_if(keys, [](const Key& key) { return std::cmp_less(key.rows, 32 * kOneIn); });
  return keys;
}

}  // namespace millrace::rt
