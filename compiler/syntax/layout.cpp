#include <algorithm>
#include <array>

#include "compiler/syntax/tokens.h"

namespace millrace::syntax {
namespace {

struct Keyword {
  std::string_view text;
  std::size_t type;
};

constexpr auto kDeclarationKeywords = std::to_array<Keyword>({
    {.text = "param", .type = Lexer::Param},
    {.text = "type", .type = Lexer::Type},
    {.text = "test", .type = Lexer::Test},
    {.text = "mapper", .type = Lexer::Mapper},
    {.text = "reducer", .type = Lexer::Reducer},
    {.text = "combiner", .type = Lexer::Combiner},
    {.text = "import", .type = Lexer::Import},
    {.text = "extern", .type = Lexer::Extern},
});

bool isNeverInsideAStatement(std::size_t type) {
  return isOneOf(type, {Lexer::Let, Lexer::Var, Lexer::Fn, Lexer::If, Lexer::For, Lexer::While, Lexer::Break,
                        Lexer::Continue, Lexer::Return, Lexer::Emit, Lexer::Assert, Lexer::At});
}

class Layout {
 public:
  explicit Layout(std::size_t size) { out_.reserve(size + 1); }

  void add(Token token) {
    if (token.type == Lexer::Newline) {
      lineBroke_ = true;
      return;
    }
    const bool isSeparator = token.type == Lexer::Semicolon && isAmongStatements();
    if (isAmongStatements()) endStatementBefore(token);
    lineBroke_ = false;
    if (isSeparator) return;

    settleLastBy(token.type);
    token.type = settled(token.type);
    if (isOpener(token.type)) open_.push_back(token.type);
    if (isCloser(token.type) || token.type == Lexer::BlockClose) open_.pop_back();
    out_.push_back(std::move(token));
    if (out_.back().type == Lexer::BlockOpen) statementStart_ = out_.size();
  }

  [[nodiscard]] std::vector<Token> take() { return std::move(out_); }

 private:
  /// The type of the `n`th last token so far.
  [[nodiscard]] std::size_t last(std::size_t n = 1) const {
    return n <= out_.size() ? out_[out_.size() - n].type : std::size_t{Lexer::End};
  }
  [[nodiscard]] bool isAmongStatements() const { return open_.empty() || open_.back() == Lexer::BlockOpen; }
  [[nodiscard]] bool followsElseOfAnIf() const { return last() == Lexer::Else && last(2) == Lexer::BlockClose; }

  void endStatementBefore(const Token& next) {
    if (out_.size() == statementStart_) return;
    const bool endsLine = next.type == Lexer::EOF || (lineBroke_ && !goesOnWith(next.type));
    if (!endsLine && next.type != Lexer::Semicolon && next.type != Lexer::RightBrace) return;
    const Span previous = out_.back().span;
    const Span afterPrevious{.file = previous.file, .begin = previous.end, .end = previous.end};
    out_.push_back({.type = Lexer::End, .span = endsLine ? afterPrevious : next.span});
    statementStart_ = out_.size();
  }

  /// Whether the statement goes on past a line break that has `next` after it.
  [[nodiscard]] bool goesOnWith(std::size_t next) const {
    if (next == Lexer::Pipe || next == Lexer::Else || followsElseOfAnIf()) return true;
    // An error then points at the unfinished line, and the next one is still read.
    if (isNeverInsideAStatement(next) || next == Lexer::RightBrace) return false;
    // `x--` and `1.` are mistakes, which the next line must not complete.
    if (last() == Lexer::Minus && last(2) == Lexer::Minus) return false;
    if (last() == Lexer::Dot) return last(2) != Lexer::Int;
    return isInfixOperator(last()) ||
           isOneOf(last(), {Lexer::Not, Lexer::Tilde, Lexer::If, Lexer::Else, Lexer::Pipe, Lexer::Arrow,
                            Lexer::FatArrow, Lexer::Assign, Lexer::Update, Lexer::Comma, Lexer::Fault});
  }

  /// The type of a token, given what came before it.
  [[nodiscard]] std::size_t settled(std::size_t type) const {
    if (isReservedWord(type) && last() == Lexer::Dot) return Lexer::Name;
    if (!isAmongStatements()) return type;
    if (type == Lexer::LeftBrace && (endsOperand(last()) || followsElseOfAnIf())) return Lexer::BlockOpen;
    if (type == Lexer::RightBrace) return Lexer::BlockClose;
    return type;
  }

  /// Gives the last token its type, now that the one after it is known.
  void settleLastBy(std::size_t next) {
    if (isAmongStatements()) {
      if (last() == Lexer::Name && isOneOf(next, {Lexer::Name, Lexer::String, Lexer::Fn})) markDeclarationKeyword();
    } else if (last() == Lexer::Comma && isCloser(next)) {
      out_.back().type = Lexer::TrailingComma;
    } else if (next == Lexer::Assign || next == Lexer::Colon) {
      const bool startsEntry = open_.back() == Lexer::LeftParen && isOneOf(last(2), {Lexer::LeftParen, Lexer::Comma});
      if (startsEntry && (last() == Lexer::Name || isReservedWord(last()))) out_.back().type = Lexer::Label;
    }
  }

  void markDeclarationKeyword() {
    const bool isFirst = out_.size() == statementStart_ + 1;
    const bool followsAnnotation = out_[statementStart_].type == Lexer::At && last(2) != Lexer::At;
    if (!isFirst && !followsAnnotation) return;
    const auto* keyword = std::ranges::find(kDeclarationKeywords, out_.back().span.text(), &Keyword::text);
    if (keyword != kDeclarationKeywords.end()) out_.back().type = keyword->type;
  }

  std::vector<Token> out_;
  std::vector<std::size_t> open_;
  std::size_t statementStart_ = 0;
  bool lineBroke_ = false;
};

}  // namespace

std::vector<Token> layOut(std::vector<Token> scanned) {
  Layout layout(scanned.size());
  for (Token& token : scanned) layout.add(std::move(token));
  return layout.take();
}

}  // namespace millrace::syntax
