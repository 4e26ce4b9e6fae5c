#include "compiler/syntax/format.h"

#include <ranges>
#include <stdexcept>

#include "compiler/syntax/parse.h"
#include "compiler/syntax/tokens.h"

namespace millrace {
namespace syntax {
namespace {

constexpr std::size_t kIndent = 4;

struct Word {
  std::size_t type = Lexer::End;
  std::string_view text;
  /// The spaces, comments and semicolons before it.
  std::string_view gap;
  bool startsStatement = false;
};

/// Each f-string is one word, and the last is EOF.
std::vector<Word> wordsOf(const SourceFile& file) {
  std::vector<Word> words;
  std::size_t end = file.text().starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  int formatDepth = 0;
  bool startsStatement = true;
  for (const Token& token : layOut(scan(file.whole()))) {
    if (formatDepth != 0) {
      words.back().text = {words.back().text.begin(), token.span.text().end()};
    } else if (token.type != Lexer::End) {
      words.push_back({.type = token.type == Lexer::FormatOpen ? Lexer::String : token.type,
                       .text = token.span.text(),
                       .gap = file.text().substr(end, token.span.begin - end),
                       .startsStatement = startsStatement});
    }
    formatDepth += (token.type == Lexer::FormatOpen ? 1 : 0) - (token.type == Lexer::FormatClose ? 1 : 0);
    startsStatement = token.type == Lexer::End || token.type == Lexer::BlockOpen;
    if (token.type != Lexer::End) end = token.span.end;
  }
  return words;
}

bool closes(const Word& word) { return isCloser(word.type) || word.type == Lexer::BlockClose; }

class Formatter {
 public:
  void add(const Word& word) {
    if (passGap(word)) {
      lineIndent_ = closes(word) ? open_.back().indent : innerIndent(word);
      lines_.emplace_back(lineIndent_, ' ');
    } else if (word.gap.contains(';') && word.type != Lexer::BlockClose && last_.type != Lexer::BlockOpen) {
      lines_.back() += "; ";
    } else if (wantsSpace(word)) {
      lines_.back() += ' ';
    }
    lines_.back() += word.text;
    note(word);
  }

  std::string finish(const Word& end, std::string_view newline) && {
    passGap(end);
    std::string text;
    for (const std::string& line : lines_) text.append(line).append(newline);
    return text;
  }

 private:
  struct Open {
    std::size_t type = Lexer::BlockOpen;
    /// Of its closing bracket.
    std::size_t indent = 0;
    /// For a block: of the statement in it that has begun.
    std::size_t statementIndent = 0;
    /// For parentheses: the entry that has begun has a type.
    bool isTyped = false;
  };

  /// Keeps the comments and blank lines before a word. False if the word stays on the same line.
  bool passGap(const Word& word) {
    const bool isJoined = word.type == Lexer::Else && last_.type == Lexer::BlockClose && !word.gap.contains('#');
    if (isJoined) return false;
    std::size_t breaks = 0;
    bool mayBeBlank = !lines_.empty() && !isOpener(last_.type);
    for (const auto piece : std::views::split(word.gap, '\n')) {
      const bool isOwnLine = piece.begin() != word.gap.begin() || lines_.empty();
      breaks += piece.begin() != word.gap.begin() ? 1 : 0;
      std::string_view comment(std::ranges::find(piece, '#'), piece.end());
      comment = comment.substr(0, comment.find_last_not_of(" \t\f\r") + 1);
      if (comment.empty()) continue;
      if (std::exchange(breaks, 0) > 1 && mayBeBlank) lines_.emplace_back();
      if (isOwnLine) lines_.emplace_back(innerIndent(word), ' ');
      lines_.back().append(isOwnLine ? "" : "  ").append(comment);
      mayBeBlank = true;
    }
    if (breaks > 1 && mayBeBlank && !closes(word) && word.type != Lexer::EOF) lines_.emplace_back();
    return breaks != 0 || lines_.empty();
  }

  [[nodiscard]] std::size_t innerIndent(const Word& word) const {
    const std::size_t base = open_.size() == 1 ? 0 : open_.back().indent + kIndent;
    const bool goesOn = open_.back().type == Lexer::BlockOpen
                            ? !word.startsStatement && (word.type != Lexer::Else || last_.type != Lexer::BlockClose)
                            : isOneOf(word.type, {Lexer::Pipe, Lexer::Dot}) ||
                                  isOneOf(last_.type, {Lexer::Pipe, Lexer::Assign, Lexer::FatArrow});
    return base + (goesOn ? kIndent : 0);
  }

  [[nodiscard]] bool wantsSpace(const Word& word) const {
    const Open& around = open_.back();
    if (word.type == Lexer::BlockClose) return last_.type != Lexer::BlockOpen;
    if (last_.type == Lexer::BlockOpen || word.startsStatement) return true;
    // Two signs together would be another token, or a mistake.
    if (isLastPrefix_) return word.type == last_.type && word.type != Lexer::Tilde;
    if (isOpener(last_.type) || isCloser(word.type) || isOneOf(last_.type, {Lexer::Dot, Lexer::At})) return false;
    if (word.type == Lexer::Question) return last_.type == Lexer::Question;
    if (isOneOf(word.type, {Lexer::Comma, Lexer::TrailingComma, Lexer::Colon, Lexer::Dot})) return false;
    if (last_.type == Lexer::Colon) return around.type != Lexer::LeftBracket;
    if (isOneOf(Lexer::Assign, {word.type, last_.type})) return around.type != Lexer::LeftParen || around.isTyped;
    return !isOneOf(word.type, {Lexer::LeftParen, Lexer::LeftBracket}) || !endsOperand(last_.type);
  }

  void note(const Word& word) {
    if (word.startsStatement) open_.back().statementIndent = lineIndent_;
    if (isOneOf(word.type, {Lexer::Colon, Lexer::Comma})) open_.back().isTyped = word.type == Lexer::Colon;
    if (closes(word)) open_.pop_back();
    if (isOpener(word.type))
      open_.push_back(
          {.type = word.type, .indent = word.type == Lexer::BlockOpen ? open_.back().statementIndent : lineIndent_});
    isLastPrefix_ = isOneOf(word.type, {Lexer::Plus, Lexer::Minus, Lexer::Tilde, Lexer::Star}) &&
                    (word.startsStatement || !endsOperand(last_.type));
    last_ = word;
  }

  std::vector<std::string> lines_;
  std::vector<Open> open_{1};
  Word last_;
  bool isLastPrefix_ = false;
  std::size_t lineIndent_ = 0;
};

bool isSameWord(const Word& a, const Word& b) {
  return a.type == b.type && a.text == b.text && a.startsStatement == b.startsStatement;
}

}  // namespace
}  // namespace syntax

std::optional<std::string> formatScript(const SourceFile& file, Diagnostics& diagnostics) {
  std::ignore = parse(file.whole(), diagnostics);
  if (!diagnostics.empty()) return std::nullopt;
  const std::string_view old = file.text();
  const std::vector<syntax::Word> words = syntax::wordsOf(file);
  syntax::Formatter formatter;
  for (const syntax::Word& word : std::views::take(words, words.size() - 1)) formatter.add(word);
  const bool isForWindows = old.substr(0, old.find('\n')).ends_with('\r');
  const SourceFile formatted(file.name(), std::string(old.starts_with(kByteOrderMark) ? kByteOrderMark : "") +
                                              std::move(formatter).finish(words.back(), isForWindows ? "\r\n" : "\n"));
  if (!std::ranges::equal(words, syntax::wordsOf(formatted), syntax::isSameWord))
    throw std::logic_error("formatting would change the meaning of " + file.name());
  return std::string(formatted.text());
}

}  // namespace millrace
