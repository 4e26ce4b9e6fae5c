#include <format>

#include "compiler/syntax/brackets.h"
#include "compiler/syntax/spelling.h"
#include "compiler/syntax/tokens.h"

namespace millrace::syntax {
namespace {

/// Feeds the lexer a file's bytes, so that its indices are our offsets and nothing is decoded or copied.
class ByteStream final : public antlr4::CharStream {
 public:
  explicit ByteStream(std::string_view text) : text_(text) {}

  void endAt(std::size_t end) { end_ = end; }

  std::size_t LA(ssize_t distance) override {
    const std::size_t at = index_ + distance - (distance > 0 ? 1 : 0);
    if (at >= end_) return antlr4::IntStream::EOF;
    // The lexer caches transitions only for ASCII. To the grammar, all else is like a letter that is in no keyword.
    const auto byte = static_cast<unsigned char>(text_[at]);
    return byte < 0x80 ? byte : 'Z';
  }
  void consume() override { ++index_; }
  ssize_t mark() override { return -1; }
  void release(ssize_t /*marker*/) override {}
  std::size_t index() override { return index_; }
  void seek(std::size_t index) override { index_ = index; }
  std::size_t size() override { return end_; }
  [[nodiscard]] std::string getSourceName() const override { return {}; }
  std::string getText(const antlr4::misc::Interval& interval) override {
    return std::string(text_.substr(interval.a, interval.length()));
  }
  [[nodiscard]] std::string toString() const override { return std::string(text_); }

 private:
  std::string_view text_;
  std::size_t index_ = 0;
  std::size_t end_ = 0;
};

std::shared_ptr<Diagnostic> faultAt(Span span, std::string message, std::string hint) {
  return std::make_shared<Diagnostic>(
      Diagnostic{.message = std::move(message), .span = span, .hints = {std::move(hint)}});
}

std::shared_ptr<Diagnostic> faultOf(const Token& token) {
  const Span span = token.span;
  switch (token.type) {
    case Lexer::Name: {
      std::optional<Diagnostic> problem = checkName(span);
      return problem ? std::make_shared<Diagnostic>(std::move(*problem)) : nullptr;
    }
    case Lexer::UnclosedName:
      return faultAt(span, span.text() == "``" ? "a name cannot be empty" : "this backtick is never closed",
                     "a quoted name stands between backticks on one line: `Order Date`");
    case Lexer::UnclosedString: {
      const Span opening = openingOf(span);
      const bool isTriple = quotesOf(opening).size() > 1;
      return faultAt(opening, "this string is never closed",
                     isTriple ? std::format("end it with {}", quotesOf(opening))
                              : std::format(R"(end it with {} on the same line, or use """ for text of several lines)",
                                            quotesOf(opening)));
    }
    case Lexer::MalformedNumber: {
      const bool isAllDigits = span.text().find_first_not_of("0123456789") == std::string_view::npos;
      return faultAt(span, "this is not a valid number",
                     isAllDigits
                         ? "leave out the leading zeros; octal is written 0o17, and a code such as \"007\" is a string"
                         : "numbers look like 1_000, 2.5e3, 0xFF, 0o17 or 0b101; a name that starts with a digit "
                           "needs backticks");
    }
    default: return nullptr;
  }
}

class Scanner {
 public:
  explicit Scanner(const SourceFile& file) : file_(file), bytes_(file.text()), lexer_(&bytes_) {}

  std::vector<Token> scan(std::uint32_t begin, std::uint32_t end) {
    bytes_.seek(begin);
    BracketMatcher brackets(tokens_);
    Token token = next(Lexer::DEFAULT_MODE, end);
    for (; token.type != Lexer::EOF; token = next(Lexer::DEFAULT_MODE, end)) add(std::move(token), brackets);
    brackets.finish();
    tokens_.push_back(std::move(token));
    return std::move(tokens_);
  }

 private:
  Token next(std::size_t mode, std::uint32_t end) {
    bytes_.endAt(end);
    lexer_.mode = mode;
    while (bytes_.index() < end) {
      lexer_.hitEOF = false;
      const std::unique_ptr<antlr4::Token> token = lexer_.nextToken();
      if (token->getChannel() != antlr4::Token::DEFAULT_CHANNEL) continue;
      return {.type = token->getType(), .span = spanOf(token->getStartIndex(), bytes_.index())};
    }
    return {.type = Lexer::EOF, .span = spanOf(end, end)};
  }

  void add(Token token, BracketMatcher& brackets) {
    if (token.type == Lexer::FormatString) {
      addFormatString(token.span);
    } else {
      token.fault = faultOf(token);
      tokens_.push_back(std::move(token));
    }
    brackets.advance();
  }

  // An f-string in a hole needs quotes that none around it has, so this recursion is at most four deep.
  void addFormatString(Span literal) {
    const std::size_t first = tokens_.size();
    const Span body = bodyOf(literal);
    tokens_.push_back({.type = Lexer::FormatOpen, .span = openingOf(literal)});
    if (auto fault = addFormatParts(body)) {
      tokens_.resize(first);
      tokens_.push_back({.type = Lexer::FormatString, .span = literal, .fault = std::move(fault)});
    } else {
      tokens_.push_back({.type = Lexer::FormatClose, .span = spanOf(body.end, literal.end)});
    }
    bytes_.seek(literal.end);
  }

  std::shared_ptr<Diagnostic> addFormatParts(Span body) {
    bytes_.seek(body.begin);
    while (true) {
      const Token part = next(Lexer::InFormatString, body.end);
      if (part.type == Lexer::EOF) return nullptr;
      if (part.type == Lexer::LoneBrace) {
        return faultAt(part.span, "this `}` has no `{` to close", "for a brace in an f-string, write `}}`");
      }
      tokens_.push_back(part);
      if (part.type != Lexer::HoleOpen) continue;
      if (auto fault = addHole(part.span, body.end)) return fault;
    }
  }

  std::shared_ptr<Diagnostic> addHole(Span opener, std::uint32_t end) {
    BracketMatcher brackets(tokens_);
    Token token = next(Lexer::DEFAULT_MODE, end);
    for (; token.type != Lexer::RightBrace || brackets.isBraceOpen(); token = next(Lexer::DEFAULT_MODE, end)) {
      if (token.type == Lexer::EOF) {
        return faultAt(opener, "this `{` is never closed",
                       "a string inside an f-string needs the other kind of quotes; for a brace itself, write `{{`");
      }
      if (tokens_.back().type == Lexer::FormatSpec) {
        return faultAt(token.span, "a format cannot hold `{`", "write the width and precision out, as in {x:8.2f}");
      }
      if (token.type == Lexer::Colon && !brackets.isAnyOpen()) {
        bytes_.seek(token.span.begin);
        token = next(Lexer::InFormatSpec, end);
      }
      add(std::move(token), brackets);
    }
    brackets.finish();
    tokens_.push_back({.type = Lexer::HoleClose, .span = token.span});
    return nullptr;
  }

  [[nodiscard]] Span spanOf(std::size_t begin, std::size_t end) const {
    return {.file = &file_, .begin = static_cast<std::uint32_t>(begin), .end = static_cast<std::uint32_t>(end)};
  }

  const SourceFile& file_;
  ByteStream bytes_;
  Lexer lexer_;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> scan(Span text) {
  if (text.begin == 0 && text.text().starts_with(kByteOrderMark)) text.begin = kByteOrderMark.size();
  return Scanner(*text.file).scan(text.begin, text.end);
}

}  // namespace millrace::syntax
