#include "compiler/syntax/brackets.h"

#include <format>

namespace millrace::syntax {
namespace {

constexpr std::string_view kOpeners = "([{";
constexpr std::string_view kClosers = ")]}";

}  // namespace

void BracketMatcher::advance() {
  const Token& token = tokens_.back();
  if (token.type == Lexer::Newline) {
    lineStart_ = token.span.end;
    return;
  }
  const bool startsLine = lineStart_.has_value();
  if (lineStart_) indent_ = token.span.begin - *lineStart_;
  lineStart_.reset();
  if (token.fault) culprit_ = tokens_.size() - 1;
  if (token.type < Lexer::LeftParen || token.type > Lexer::RightBrace) return;

  const char bracket = token.span.text().front();
  if (const std::size_t kind = kOpeners.find(bracket); kind != std::string_view::npos) {
    open_.push_back({.index = tokens_.size() - 1, .kind = kind, .indent = indent_});
    ++openCounts_[kind];
  } else {
    close(kClosers.find(bracket), startsLine);
  }
}

void BracketMatcher::finish() {
  while (isAnyOpen()) abandonInnermost();
}

void BracketMatcher::close(std::size_t kind, bool startsLine) {
  if (openCounts_[kind] > 0) {
    while (open_.back().kind != kind) abandonInnermost();
    const Opener opener = pop();
    if (kind == kBrace && startsLine && indent_ < opener.indent && !suspect_) suspect_ = opener.index;
    return;
  }
  Token& closer = tokens_.back();
  auto fault = std::make_shared<Diagnostic>(Diagnostic{.span = closer.span});
  if (isAnyOpen() && open_.back().kind != kBrace) {
    const Opener opener = pop();
    closer.type = kOpeners[opener.kind] == '(' ? Lexer::RightParen : Lexer::RightBracket;
    fault->message = std::format("expected `{}`, found `{}`", kClosers[opener.kind], kClosers[kind]);
    fault->label(tokens_[opener.index].span, "to close this");
  } else {
    closer.type = Lexer::Foreign;
    fault->message = std::format("this `{}` has no `{}` to close", kClosers[kind], kOpeners[kind]);
  }
  closer.fault = culprit_ ? tokens_[*culprit_].fault : std::move(fault);
}

BracketMatcher::Opener BracketMatcher::pop() {
  const Opener opener = open_.back();
  open_.pop_back();
  --openCounts_[opener.kind];
  return opener;
}

void BracketMatcher::abandonInnermost() {
  const Opener opener = pop();
  Token& token = tokens_[opener.index];
  token.type = Lexer::Fault;
  if (culprit_ && *culprit_ > opener.index) {
    token.fault = tokens_[*culprit_].fault;
    return;
  }
  token.fault = std::make_shared<Diagnostic>(
      Diagnostic{.message = std::format("this `{}` is never closed", kOpeners[opener.kind]), .span = token.span});
  if (opener.kind == kBrace && suspect_ && *suspect_ > opener.index) {
    token.fault->label(tokens_[*suspect_].span, "by the indentation, this is the one that lacks its `}`");
  }
  token.fault->hint(std::format("add the missing `{}`", kClosers[opener.kind]));
}

}  // namespace millrace::syntax
