#pragma once

// Most patterns in jobs are a chain: characters and repeats of one character, with no alternatives, as in
// `^(\S+) "([^"]*)"`. PCRE2 tests such a repeat a byte at a time and starts afresh at each place. This takes 16 bytes
// at a time, backs up only where that could help, and looks for a match only where its first literal text is.

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "runtime/abi/values.h"

namespace millrace::rt {

using AsciiSet = std::bitset<128>;

/// What a chain is written in.
namespace link {
struct Repeat {
  enum class Greed : std::uint8_t { Greedy, Lazy, Possessive };
  static constexpr std::uint32_t kUnbounded = std::numeric_limits<std::uint32_t>::max();

  AsciiSet members;
  std::uint32_t least = 1;
  std::uint32_t most = 1;
  Greed greed = Greed::Greedy;
};
/// Group `g` lies between edges `2g` and `2g + 1`.
struct GroupEdge {
  std::size_t number;
};
struct TextStart {};
struct TextEnd {
  bool allowsNewline;
};
}  // namespace link
using Link = std::variant<link::Repeat, link::GroupEdge, link::TextStart, link::TextEnd>;

class Chain {
 public:
  /// Nothing if it is very long, could match no text, or has an anchor in its middle.
  static std::optional<Chain> of(std::span<const Link> links);

  enum class Outcome : std::uint8_t { Found, Absent, GaveUp };

  /// Finds the first match from `from` on in an ASCII text, and writes where each group's edges are.
  /// It gives up after work in proportion to the text.
  Outcome search(Str text, std::size_t from, std::size_t* edges) const;

 private:
  class Search;
  static constexpr std::size_t kMostSteps = 64;
  static constexpr std::size_t kVector = 16;

  /// A repeat, which may be of nothing, and then literal text, which may be empty.
  struct Step {
    link::Repeat repeat{.least = 0, .most = 0};
    /// By a byte's low four bits: a bit for each value of its high ones that makes it a member.
    std::array<char, kVector> table{};
    std::array<char, kVector> literal{};
    std::uint32_t literalSize = 0;
    /// Whether anything but the longest run could lead to a match.
    bool hasChoices = false;
  };

  /// It lies `offset` bytes into a step's literal.
  struct Edge {
    std::size_t number;
    std::size_t step;
    std::size_t offset;
  };

  void add(const link::Repeat& repeat);
  [[nodiscard]] bool hasChoices(std::size_t step) const;
  void choosePivot();

  std::vector<Step> steps_{1};
  std::vector<Edge> edges_;
  bool isAnchored_ = false;
  std::optional<link::TextEnd> end_;
  /// The first step with a literal, and what a match may hold before that.
  std::optional<std::size_t> pivot_;
  AsciiSet lead_;
  std::size_t longestLead_ = 0;
};

}  // namespace millrace::rt
