#include "compiler/diagnostics/diagnostics.h"

#include <utf8proc.h>

#include <algorithm>
#include <numeric>
#include <ranges>

namespace millrace {
namespace {

std::u32string lowerCodePoints(std::string_view text) {
  std::u32string result;
  while (!text.empty()) {
    utf8proc_int32_t codePoint = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                         static_cast<utf8proc_ssize_t>(text.size()), &codePoint);
    result += length > 0 ? static_cast<char32_t>(utf8proc_tolower(codePoint)) : U'\uFFFD';
    text.remove_prefix(length > 0 ? length : 1);
  }
  return result;
}

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
std::size_t editDistance(std::u32string_view a, std::u32string_view b) {
  std::vector<std::size_t> twoAbove(b.size() + 1);
  std::vector<std::size_t> above(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::swap(twoAbove, above);
    std::swap(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool isSwap = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (isSwap) row[j] = std::min(row[j], twoAbove[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

Diagnostic& Diagnostic::label(Span where, std::string text) {
  labels.push_back({.span = where, .text = std::move(text)});
  return *this;
}

Diagnostic& Diagnostic::hint(std::string text) {
  hints.push_back(std::move(text));
  return *this;
}

Diagnostic& Diagnostic::suggest(std::string_view written, std::span<const std::string> known) {
  if (written.ends_with(kCursorMark)) choices.append_range(known);
  if (const auto closest = closestName(written, known)) hint("did you mean `" + *closest + "`?");
  return *this;
}

Diagnostic& Diagnostics::error(Span span, std::string message) {
  return all_.emplace_back(Diagnostic{.message = std::move(message), .span = span});
}

std::optional<std::string> closestName(std::string_view written, std::span<const std::string> known) {
  // Comparing is quadratic, and nobody types a longer name by hand.
  constexpr std::size_t kLongestName = 100;
  // A habit from Python, and too far off to be found as a slip.
  if (written == "str" && std::ranges::contains(known, "string")) return "string";
  const std::u32string wanted = lowerCodePoints(written);
  if (wanted.size() > kLongestName) return std::nullopt;

  // One slip in three letters is believable, but a name that was replaced whole is another name.
  std::size_t tooFar = std::min(std::max<std::size_t>(wanted.size() / 3, 1) + 1, wanted.size());
  std::optional<std::string> closest;
  for (const std::string& name : known) {
    if (name == written) continue;
    const std::u32string candidate = lowerCodePoints(name);
    if (candidate.size() >= wanted.size() + tooFar) continue;
    if (const std::size_t distance = editDistance(wanted, candidate); distance < tooFar) {
      tooFar = distance;
      closest = name;
    }
  }
  return closest;
}

Diagnostic& Diagnostics::errorWithHelp(Span span, std::string_view lines) {
  constexpr std::string_view kHelp = "help: ";
  Diagnostic& diagnostic = error(span, std::string(lines.substr(0, lines.find('\n'))));
  for (const auto part : std::views::split(lines, '\n') | std::views::drop(1)) {
    const std::string_view line(part);
    diagnostic.hint(std::string(line.substr(line.starts_with(kHelp) ? kHelp.size() : 0)));
  }
  return diagnostic;
}

}  // namespace millrace
