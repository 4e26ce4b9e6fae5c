#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace millrace::rt {

/// Offsets in a text.
struct Extent {
  std::int64_t begin;
  std::int64_t end;
};

/// How far a walk over the matches in one text has come. All zeros is its start.
struct SearchState {
  enum class Alphabet : std::uint8_t { Unknown, Ascii, Unicode };
  static constexpr std::size_t kUnset = ~std::size_t{0};

  /// The offset at which the last match ended.
  std::int64_t from = 0;
  /// What the searches so far have spent of the text's budget.
  std::int64_t work = 0;
  /// Where each group of the last match begins and ends. They are good until this thread's next search.
  const std::size_t* edges = nullptr;
  Alphabet alphabet = Alphabet::Unknown;
  bool wasEmpty = false;

  /// Group 0 is the whole match. Nothing if the group took no part in it.
  [[nodiscard, gnu::always_inline]] std::optional<Extent> group(std::size_t number) const {
    if (edges[2 * number] == kUnset) return std::nullopt;
    return Extent{static_cast<std::int64_t>(edges[2 * number]), static_cast<std::int64_t>(edges[(2 * number) + 1])};
  }
};

}  // namespace millrace::rt
