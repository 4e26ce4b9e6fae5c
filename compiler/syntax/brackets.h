#pragma once

#include <array>
#include <optional>

#include "compiler/syntax/tokens.h"

namespace millrace::syntax {

/// Pairs the brackets among tokens as they are appended to a list, and gives faults to those without a partner.
class BracketMatcher {
 public:
  explicit BracketMatcher(std::vector<Token>& tokens) : tokens_(tokens) {}

  /// Takes note of the list's last token.
  void advance();
  /// Ends the text: whatever is still open stays unclosed.
  void finish();

  [[nodiscard]] bool isAnyOpen() const { return !open_.empty(); }
  [[nodiscard]] bool isBraceOpen() const { return openCounts_[kBrace] > 0; }

 private:
  static constexpr std::size_t kBrace = 2;

  struct Opener {
    std::size_t index = 0;
    std::size_t kind = 0;
    std::uint32_t indent = 0;  ///< Of the line that it is on.
  };

  void close(std::size_t kind, bool startsLine);
  Opener pop();
  void abandonInnermost();

  std::vector<Token>& tokens_;
  std::vector<Opener> open_;
  std::array<std::size_t, 3> openCounts_{};
  std::optional<std::uint32_t> lineStart_;  ///< Set until the line's first token has been seen.
  std::uint32_t indent_ = 0;
  /// The last token that came with a fault. It may have swallowed a bracket, as an unclosed string does.
  std::optional<std::size_t> culprit_;
  /// The first `{` that was closed by a `}` further left, which is more likely the one that lacks its own.
  std::optional<std::size_t> suspect_;
};

}  // namespace millrace::syntax
