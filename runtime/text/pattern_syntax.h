#pragma once

// Python's regular expressions, rewritten for PCRE2. The two syntaxes look alike but differ in many corners (`\Z`,
// `\v`, `{,3}`, `[[:a]`), so nothing is passed through unread, and errors speak of the pattern as it was written.

#include <optional>
#include <string>
#include <string_view>

#include "runtime/text/chain.h"
#include "runtime/text/pattern_reader.h"

namespace millrace::rt {

/// One of the ways to compile a pattern. All of them find the same matches.
struct PatternForm {
  /// Only for ASCII text, which is matched byte by byte.
  bool isAscii = false;
  /// Has a callout on both sides of each repeat and at the end of each alternative, so that no work goes unseen. One
  /// before a back-reference has the group's number, and the others have 0.
  bool isMetered = false;
};

struct Translation {
  /// For PCRE2_ALT_CIRCUMFLEX and PCRE2_ALT_EXTENDED_CLASS, and PCRE2_UTF unless the form is ASCII.
  std::string pcre2;
  GroupNames groups;
  /// If so, the pattern has no ASCII form.
  bool namesUnicode = false;
  /// The same for ASCII text, if the pattern is that simple.
  std::optional<Chain> chain;
};

/// Throws JobError for a pattern that Python refuses.
[[nodiscard]] Translation translatePattern(std::string_view pattern, PatternForm form, Site site);

}  // namespace millrace::rt
