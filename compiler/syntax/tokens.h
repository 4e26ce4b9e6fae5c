#pragma once

// The two passes between the text and the parser.

#include <MillraceLexer.h>
#include <MillraceParser.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "compiler/diagnostics/diagnostics.h"

namespace millrace::syntax {

/// Names the types of tokens: `Lexer::Comma`.
using Lexer = grammar::MillraceLexer;
using Parser = grammar::MillraceParser;

struct Token {
  std::size_t type = 0;
  Span span;
  /// What is wrong with the token, if anything. The parser sees it as a Fault, and reports this once it gets there,
  /// so that a statement yields only its first error. Tokens that one mistake has spoiled share its fault.
  std::shared_ptr<Diagnostic> fault;
};

/// The tokens of `text`, ending in EOF, without comments, and with each f-string taken apart.
///
/// Requires: `text` is valid UTF-8.
/// Ensures:  brackets nest properly. One without a partner has a fault, and the type Fault if it opens or Foreign if it
///           closes.
[[nodiscard]] std::vector<Token> scan(Span text);

/// Settles what depends on a token's neighbours: which line breaks end statements, which braces hold blocks, and which
/// words are labels, keywords or names.
///
/// Ensures: no Newline is left, and every statement has one End, the last in a block or in the text included.
[[nodiscard]] std::vector<Token> layOut(std::vector<Token> scanned);

[[nodiscard]] inline bool isReservedWord(std::size_t type) { return type >= Lexer::Let && type <= Lexer::Nan; }

/// Whether the type is that of an operator that can stand between two operands.
[[nodiscard]] inline bool isInfixOperator(std::size_t type) {
  return (type >= Lexer::Plus && type <= Lexer::GreaterEqual) || type == Lexer::And || type == Lexer::Or ||
         type == Lexer::In || type == Lexer::Is;
}

/// Whether a token of this type is an operand on its own.
[[nodiscard]] inline bool isNameOrLiteral(std::size_t type) {
  return (type >= Lexer::Null && type <= Lexer::Nan) || (type >= Lexer::Int && type <= Lexer::UnclosedString);
}

[[nodiscard]] inline bool isOneOf(std::size_t type, std::initializer_list<std::size_t> types) {
  return std::ranges::contains(types, type);
}

[[nodiscard]] inline bool isOpener(std::size_t type) {
  return isOneOf(type, {Lexer::LeftParen, Lexer::LeftBracket, Lexer::LeftBrace, Lexer::BlockOpen, Lexer::HoleOpen});
}

/// A block's `}` is not one.
[[nodiscard]] inline bool isCloser(std::size_t type) {
  return isOneOf(type, {Lexer::RightParen, Lexer::RightBracket, Lexer::RightBrace, Lexer::HoleClose});
}

[[nodiscard]] inline bool endsOperand(std::size_t type) {
  return isNameOrLiteral(type) || isCloser(type) || type == Lexer::FormatClose || type == Lexer::Question;
}

}  // namespace millrace::syntax
