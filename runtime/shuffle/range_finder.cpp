#include "runtime/shuffle/range_finder.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <limits>
#include <string_view>

#include "runtime/shuffle/bytes.h"

namespace millrace::rt {
namespace {

char byteAt(std::string_view splitter, std::size_t at) { return at < splitter.size() ? splitter[at] : '\0'; }

std::uint64_t wordAt(std::string_view splitter, std::size_t at) {
  std::array<char, bytes::kWord> word{};
  for (char& byte : word) byte = byteAt(splitter, at++);
  return bytes::loadOrdered(word.data());
}

}  // namespace

RangeFinder::RangeFinder(std::span<const Splitter> splitters) {
  assert(splitters.size() > 1 && splitters.size() <= std::numeric_limits<std::uint16_t>::max());
  // The first splitter is below every key, and would only keep the root from having a prefix.
  std::vector<Subset> subsets{{.begin = 1, .end = splitters.size(), .depth = 0}};
  while (nodes_.size() < subsets.size()) nodes_.push_back(makeNode(splitters, subsets[nodes_.size()], subsets));
}

/// Appends the node's children to `subsets`, where their positions are their numbers.
RangeFinder::Node RangeFinder::makeNode(std::span<const Splitter> splitters, Subset subset,
                                        std::vector<Subset>& subsets) {
  Node node{.prefixEnd = subset.depth,
            .below = static_cast<Outcome>(subset.begin - 1),
            .above = static_cast<Outcome>(subset.end - 1)};
  const std::string_view first = splitters[subset.begin].key;
  const std::string_view last = splitters[subset.end - 1].key;
  while (node.prefixEnd < last.size() && byteAt(first, node.prefixEnd) == last[node.prefixEnd]) ++node.prefixEnd;
  for (std::size_t at = subset.depth; at < node.prefixEnd; at += bytes::kWord) {
    const std::uint64_t mask = bytes::loadOrdered(bytes::leadingMask(std::min(node.prefixEnd - at, bytes::kWord)));
    node.prefix.push_back({.offset = at, .mask = mask, .word = wordAt(last, at) & mask});
  }

  std::vector<std::uint64_t> words;
  node.outcomes.push_back(node.below);
  for (std::size_t begin = subset.begin, end = begin; begin < subset.end; begin = end) {
    words.push_back(wordAt(splitters[begin].key, node.prefixEnd));
    while (end < subset.end && wordAt(splitters[end].key, node.prefixEnd) == words.back()) ++end;
    if (splitters[end - 1].key.size() <= node.prefixEnd + bytes::kWord) {
      node.outcomes.push_back(static_cast<Outcome>(end - 1));
    } else {
      // The child looks at this word again, for keys that are above it but below the next.
      node.outcomes.push_back(kChild + static_cast<Outcome>(subsets.size()));
      subsets.push_back({.begin = begin, .end = end, .depth = node.prefixEnd});
    }
  }

  // No word is below zero, so there is nothing to ask.
  if (words.front() == 0) {
    words.erase(words.begin());
    node.outcomes.erase(node.outcomes.begin());
  }
  node.levels = std::bit_width(words.size());
  const std::size_t leaves = std::size_t{1} << node.levels;
  node.outcomes.resize(leaves, node.outcomes.back());
  node.tree.resize(leaves);
  for (std::size_t rank = 1; rank < leaves; ++rank) {
    node.tree[(leaves + rank) >> (std::countr_zero(rank) + 1)] = words[std::min(rank, words.size()) - 1] - 1;
  }
  return node;
}

[[gnu::always_inline]] inline std::uint64_t RangeFinder::Node::wordOf(std::string_view key) const {
  // A key that ends within the prefix differs from it, so its word does not matter.
  return bytes::loadOrdered(key.begin() + std::min(prefixEnd, key.size()));
}

[[gnu::always_inline]] inline RangeFinder::Outcome RangeFinder::Node::outcome(std::string_view key,
                                                                              std::size_t leaf) const {
  for (const PrefixWord& expected : prefix) {
    const std::uint64_t word = bytes::loadOrdered(key.begin() + expected.offset) & expected.mask;
    if (word != expected.word) [[unlikely]]
      return word < expected.word ? below : above;
  }
  return outcomes[leaf - tree.size()];
}

void RangeFinder::find(const Keys& keys, std::uint16_t* ranges) const {
  const Node& root = nodes_.front();
  std::array<std::uint64_t, kLanes> words{};
  std::array<std::size_t, kLanes> at{};
#pragma unroll
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    words[lane] = root.wordOf(keys[lane]);
    at[lane] = 1;
  }
  for (int level = 0; level < root.levels; ++level) {
#pragma unroll
    for (std::size_t lane = 0; lane < kLanes; ++lane) at[lane] = root.descend(at[lane], words[lane]);
  }
#pragma unroll
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    const Outcome outcome = root.outcome(keys[lane], at[lane]);
    ranges[lane] = static_cast<std::uint16_t>(outcome < kChild ? outcome : findBelow(outcome, keys[lane]));
  }
}

RangeFinder::Outcome RangeFinder::findBelow(Outcome outcome, std::string_view key) const {
  while (outcome >= kChild) {
    const Node& node = nodes_[outcome - kChild];
    const std::uint64_t word = node.wordOf(key);
    std::size_t at = 1;
    for (int level = 0; level < node.levels; ++level) at = node.descend(at, word);
    outcome = node.outcome(key, at);
  }
  return outcome;
}

}  // namespace millrace::rt
