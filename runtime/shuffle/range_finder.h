#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/shuffle/splitters.h"

namespace millrace::rt {

/// Finds the range of a key: the last splitter that is not above it.
///
/// Splitters form a trie of words. A node skips the bytes that all its splitters share, and searches their next 8
/// without a branch; those that tie on them form a child. Most shuffles need the root alone, and a first column with
/// few values costs one more level however long those values are.
class RangeFinder {
 public:
  /// Searches run in step, so that each one's loads wait alongside the others'.
  static constexpr std::size_t kLanes = 8;
  using Keys = std::array<std::string_view, kLanes>;

  explicit RangeFinder(std::span<const Splitter> splitters);

  /// Writes kLanes ranges.
  void find(const Keys& keys, std::uint16_t* ranges) const;

 private:
  /// A range, or kChild plus the number of the node that decides.
  using Outcome = std::uint32_t;
  static constexpr Outcome kChild = Outcome{1} << 31;

  struct PrefixWord {
    std::size_t offset;
    std::uint64_t mask;
    std::uint64_t word;
  };

  struct Node {
    /// Its splitters are all equal before this byte, where the words that are searched start.
    std::size_t prefixEnd;
    /// The part of those bytes that no node above has checked.
    std::vector<PrefixWord> prefix;
    /// The ranges of keys below and above the prefix.
    Outcome below;
    Outcome above;
    int levels;
    /// Each word less one, as a complete search tree: its root is at 1, and the children of `i` at `2i` and `2i + 1`.
    std::vector<std::uint64_t> tree;
    /// By how many of the tree's words are below the key's.
    std::vector<Outcome> outcomes;

    [[nodiscard]] std::uint64_t wordOf(std::string_view key) const;
    [[nodiscard]] std::size_t descend(std::size_t at, std::uint64_t word) const {
      return (2 * at) + (tree[at] < word ? 1 : 0);
    }
    /// The outcome for a key whose search ended at `leaf`.
    [[nodiscard]] Outcome outcome(std::string_view key, std::size_t leaf) const;
  };

  /// Splitters `[begin, end)`, which are equal before byte `depth`.
  struct Subset {
    std::size_t begin;
    std::size_t end;
    std::size_t depth;
  };

  static Node makeNode(std::span<const Splitter> splitters, Subset subset, std::vector<Subset>& subsets);
  [[nodiscard]] Outcome findBelow(Outcome outcome, std::string_view key) const;

  std::vector<Node> nodes_;
};

}  // namespace millrace::rt
