#pragma once

#include <span>

#include "compiler/syntax/tokens.h"

namespace millrace::syntax {

/// Words the error of a parser that cannot go on with its current token: what it wanted, and what was probably meant.
[[nodiscard]] Diagnostic explainFailure(antlr4::Parser& parser, std::span<const Token> tokens);

}  // namespace millrace::syntax
