#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/diagnostics/source.h"

namespace millrace {

/// Put into a script to ask what could be written at that place.
inline constexpr std::string_view kCursorMark = "__cursor__";

/// An error in a script, as data: the fact first, then where it came from, then the fix.
struct Diagnostic {
  struct Label {
    Span span;
    std::string text;
  };

  std::string message;
  Span span;
  std::vector<Label> labels;
  std::vector<std::string> hints;
  /// Where an unknown name ends with kCursorMark: the names that could stand there.
  std::vector<std::string> choices;

  /// Points at a related place, or words the main one when `where` is `span`.
  Diagnostic& label(Span where, std::string text);
  Diagnostic& hint(std::string text);
  /// Adds "did you mean" if one of `known` is close to `written`.
  Diagnostic& suggest(std::string_view written, std::span<const std::string> known);
};

class Diagnostics {
 public:
  /// The reference stays valid while more errors are added.
  Diagnostic& error(Span span, std::string message);
  /// The lines after the first are help, as in a JobError.
  Diagnostic& errorWithHelp(Span span, std::string_view lines);

  [[nodiscard]] bool empty() const { return all_.empty(); }
  [[nodiscard]] std::size_t size() const { return all_.size(); }
  [[nodiscard]] std::deque<Diagnostic>& all() { return all_; }
  [[nodiscard]] const std::deque<Diagnostic>& all() const { return all_; }
  /// The errors in source order, each once, with their lines and carets.
  [[nodiscard]] std::string render(bool colour) const;

 private:
  std::deque<Diagnostic> all_;
};

/// The one of `known` that `written` is most likely a slip for.
[[nodiscard]] std::optional<std::string> closestName(std::string_view written, std::span<const std::string> known);

/// ` --> file:line:column`, then the line with carets under `span`: how a run-time error shows its place.
[[nodiscard]] std::string renderExcerpt(Span span);

}  // namespace millrace
