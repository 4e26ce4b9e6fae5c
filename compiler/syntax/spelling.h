#pragma once

// What the characters inside one token mean. Every span here is valid UTF-8, and was accepted by the lexer.

#include <cstdint>
#include <optional>
#include <string>

#include "compiler/diagnostics/diagnostics.h"

namespace millrace::syntax {

/// The error for the first character that a name may not have, if there is one.
[[nodiscard]] std::optional<Diagnostic> checkName(Span name);

/// The prefix and first quotes of a string literal: the `rf"` of `rf"…"`.
[[nodiscard]] Span openingOf(Span literal);
[[nodiscard]] std::string_view quotesOf(Span opening);
/// What stands between the quotes of a string literal.
[[nodiscard]] Span bodyOf(Span literal);

/// The value of `text`, which is some or all of the body of the literal that starts with `opening`.
[[nodiscard]] std::string decodeText(Span text, Span opening, Diagnostics& diagnostics);

[[nodiscard]] std::int64_t decodeInt(Span literal, Diagnostics& diagnostics);
/// Whether an Int token is 2 ** 63, which is an `int` only with a minus before it.
[[nodiscard]] bool isSmallestIntNegated(Span literal);
[[nodiscard]] double decodeFloat(Span literal, Diagnostics& diagnostics);

}  // namespace millrace::syntax
