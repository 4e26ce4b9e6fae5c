#include "compiler/syntax/unfinished.h"

#include <simdutf.h>

#include <ranges>

#include "compiler/syntax/spelling.h"
#include "compiler/syntax/tokens.h"

namespace millrace {

using namespace syntax;

namespace {

/// The tokens are of the text and of a name on the next line.
bool takesNextLine(const std::vector<Token>& tokens) {
  // From the end: EOF, End, the name.
  auto before = tokens | std::views::reverse | std::views::drop(3);
  if (before.empty()) return false;
  if (before.front().type != Lexer::End) return !before.front().fault;
  bool isAnnotation = false;
  for (const Token& token : std::views::drop(before, 1)) {
    if (token.type == Lexer::End) break;
    if (isOneOf(token.type, {Lexer::BlockClose, Lexer::Fn})) return false;
    isAnnotation = token.type == Lexer::At;
  }
  return isAnnotation;
}

}  // namespace

Ending endingOf(std::string_view text) {
  constexpr std::string_view kOpeners = "([{";
  constexpr std::string_view kClosers = ")]}";
  if (!simdutf::validate_utf8(text.data(), text.size())) return {};
  const SourceFile file("", std::string(text) + "\nnext");
  std::vector<Token> tokens = scan(file.whole());
  Ending ending;
  for (const Token& token : tokens) {
    const std::string_view spelt = token.span.text();
    if (token.type == Lexer::UnclosedString) {
      const Span opening = openingOf(token.span);
      if (token.span.end >= text.size()) ending.stringStart = opening.end;
      ending.goesOn = quotesOf(opening).size() > 1;
      return ending;
    }
    if (spelt.size() != 1 || token.type == Lexer::FormatText) continue;
    if (kOpeners.contains(spelt)) ending.closers.insert(0, 1, kClosers[kOpeners.find(spelt)]);
    if (kClosers.contains(spelt) && !ending.closers.starts_with(spelt)) return {};
    if (kClosers.contains(spelt)) ending.closers.erase(0, 1);
  }
  ending.goesOn = !ending.closers.empty() || takesNextLine(layOut(std::move(tokens)));
  return ending;
}

}  // namespace millrace
