#include "runtime/values/line_difference.h"

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "runtime/abi/error.h"

namespace millrace::rt {

namespace {

using Lines = std::span<const std::string_view>;

constexpr std::size_t kContext = 2;
constexpr std::size_t kMostShown = 40;
constexpr std::size_t kMostBytes = 400;
/// Lines are paired only this far past the first difference, since that takes the square of it.
constexpr std::size_t kWindow = 1000;

struct Edit {
  char mark;
  std::string_view line;
};

std::vector<std::string_view> linesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  for (const auto line : std::views::split(text, '\n')) lines.emplace_back(line);
  if (!lines.empty()) lines.pop_back();
  return lines;
}

/// By their longest common subsequence.
std::vector<Edit> editsBetween(Lines left, Lines right) {
  std::vector common(left.size() + 1, std::vector<std::uint16_t>(right.size() + 1));
  for (std::size_t i = left.size(); i-- > 0;) {
    for (std::size_t j = right.size(); j-- > 0;)
      common[i][j] = left[i] == right[j] ? common[i + 1][j + 1] + 1 : std::max(common[i + 1][j], common[i][j + 1]);
  }
  std::vector<Edit> edits;
  for (std::size_t i = 0, j = 0; i < left.size() || j < right.size();) {
    if (i < left.size() && j < right.size() && left[i] == right[j]) {
      edits.emplace_back(' ', left[i++]);
      ++j;
    } else if (j == right.size() || (i < left.size() && common[i + 1][j] >= common[i][j + 1])) {
      edits.emplace_back('-', left[i++]);
    } else {
      edits.emplace_back('+', right[j++]);
    }
  }
  return edits;
}

bool isNearChange(std::span<const Edit> edits, std::size_t index) {
  return std::ranges::any_of(
      edits | std::views::take(index + kContext + 1) | std::views::drop(index - std::min(index, kContext)),
      [](const Edit& edit) { return edit.mark != ' '; });
}

}  // namespace

std::string lineDifference(std::string_view left, std::string_view right) {
  const std::vector<std::string_view> before = linesOf(left);
  const std::vector<std::string_view> after = linesOf(right);
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
  const std::size_t start = same - std::min(same, kContext);
  std::vector<Edit> edits = editsBetween(Lines(before).subspan(start) | std::views::take(kWindow),
                                         Lines(after).subspan(start) | std::views::take(kWindow));
  // Near a window's end, a line may only seem to have no partner.
  const bool isCut = std::max(before.size(), after.size()) > start + kWindow;
  if (isCut) edits.resize(kWindow / 2);

  std::string text;
  std::size_t skipped = start;
  std::size_t shown = 0;
  for (std::size_t i = 0; i < edits.size() && shown < kMostShown; ++i) {
    if (!isNearChange(edits, i)) {
      ++skipped;
      continue;
    }
    if (skipped != 0) text += "\n  … " + std::to_string(std::exchange(skipped, 0)) + " the same";
    const auto [mark, line] = edits[i];
    text +=
        std::string{'\n', mark, ' '} + printable(line.substr(0, kMostBytes)) + (line.size() > kMostBytes ? "…" : "");
    ++shown;
  }
  return isCut || shown == kMostShown ? text + "\n  … and there may be more" : text;
}

}  // namespace millrace::rt
