#include "compiler/syntax/explain.h"

#include <algorithm>
#include <array>
#include <format>

namespace millrace::syntax {
namespace {

/// Words and operators of other languages, each between spaces, and what to write for them.
struct Habit {
  std::string_view spellings;
  std::string_view hint;
};

constexpr std::string_view kImportHint = R"(the library needs no import; for a file of your own, write import "a.mr")";

constexpr auto kHabits = std::to_array<Habit>({
    {.spellings = " def func fun function ", .hint = "declare a function with `fn`: fn twice(x) { return x * 2 }"},
    {.spellings = " elif elsif elseif ", .hint = "write `else if`"},
    {.spellings = " lambda ", .hint = "write a lambda as `x => x + 1`, or `(a, b) => a + b`"},
    {.spellings = " yield ", .hint = "a mapper or reducer gives its rows with `emit`"},
    {.spellings = " raise throw ", .hint = R"(stop the job with fail("why"))"},
    {.spellings = " try except catch ", .hint = "`try_int(text)` and its kin give null where the plain form fails"},
    {.spellings = " const val auto ", .hint = "declare a constant with `let` and a variable with `var`"},
    {.spellings = " class struct ", .hint = "name a record type with `type Point = (x: int, y: int)`"},
    {.spellings = " switch match ", .hint = "choose with `if … { } else if … { } else { }`"},
    {.spellings = " foreach ", .hint = "write `for x in xs { … }`"},
    {.spellings = " from ", .hint = kImportHint},
    {.spellings = " && ", .hint = "write `and`"},
    {.spellings = " || ", .hint = "write `or`; to join strings, write `+`"},
    {.spellings = " ! ", .hint = "to negate a condition, write `not`"},
    {.spellings = " ++ ", .hint = "to count up, write `x += 1`"},
    {.spellings = " === ", .hint = "write `==`"},
    {.spellings = " !== <> ", .hint = "write `!=`"},
    {.spellings = " := ", .hint = "declare a name with `let x = …` or `var x = …`"},
    {.spellings = " /* ", .hint = "a comment starts with `#`"},
    {.spellings = " \\ ", .hint = "a statement goes on by itself inside brackets, and after an operator or a comma"},
});

/// The tokens that the grammar insists on somewhere. Where several would do, the first of them is named.
constexpr auto kRequiredTokens = std::to_array<std::pair<std::size_t, std::string_view>>({
    {Lexer::Name, "a name"},
    {Lexer::String, "a string"},
    {Lexer::End, "the end of the statement"},
    {Lexer::BlockOpen, "`{`"},
    {Lexer::HoleClose, "`}`"},
    {Lexer::LeftParen, "`(`"},
    {Lexer::RightParen, "`)`"},
    {Lexer::RightBracket, "`]`"},
    {Lexer::RightBrace, "`}`"},
    {Lexer::Assign, "`=`"},
    {Lexer::In, "`in`"},
    {Lexer::Else, "`else`"},
    {Lexer::Null, "`null`"},
    {Lexer::Fn, "`fn`"},
});

std::string describe(const Token& token) {
  constexpr std::size_t kLongestQuoted = 40;
  if (token.span.text().empty()) return token.type == Lexer::EOF ? "the end of the script" : "the end of the line";
  if (token.type == Lexer::String || token.type == Lexer::FormatOpen) return "a string";
  if (token.span.text().size() > kLongestQuoted) return token.type == Lexer::Name ? "a name" : "something else";
  if (token.span.text().starts_with('`')) return std::string(token.span.text());
  return std::format("`{}`", token.span.text());
}

class Explainer {
 public:
  Explainer(antlr4::Parser& parser, std::span<const Token> tokens)
      : parser_(parser),
        tokens_(tokens),
        expected_(parser.getExpectedTokens()),
        at_(parser.getCurrentToken()->getTokenIndex()),
        start_(expects(Lexer::Let) ? at_ : enclosing(Parser::RuleStatement)->start->getTokenIndex()) {}

  [[nodiscard]] Diagnostic explain() const {
    Diagnostic error = found().fault ? *found().fault : unexpected();
    if (isInSlashComment()) error.hints = {"`//` divides; a comment starts with `#`"};
    return error;
  }

 private:
  [[nodiscard]] const Token& found() const { return tokens_[at_]; }
  [[nodiscard]] const Token& first() const { return tokens_[start_]; }
  /// The type of the `n`th token before the one found, within its statement.
  [[nodiscard]] std::size_t before(std::size_t n = 1) const {
    return at_ >= start_ + n ? tokens_[at_ - n].type : std::size_t{Lexer::End};
  }
  [[nodiscard]] std::size_t after() const { return tokens_[std::min(at_ + 1, tokens_.size() - 1)].type; }
  [[nodiscard]] bool expects(std::size_t type) const { return expected_.contains(type); }
  [[nodiscard]] bool expectsOperand() const { return expects(Lexer::Int); }
  [[nodiscard]] bool expectsCloser() const {
    return expects(Lexer::RightParen) || expects(Lexer::RightBracket) || expects(Lexer::RightBrace);
  }
  [[nodiscard]] bool isIn(std::size_t rule) const { return enclosing(rule) != nullptr; }

  /// The innermost use of `rule` around the failure, within its statement.
  [[nodiscard]] antlr4::ParserRuleContext* enclosing(std::size_t rule) const {
    auto* context = parser_.getContext();
    for (; context != nullptr; context = static_cast<antlr4::ParserRuleContext*>(context->parent)) {
      if (context->getRuleIndex() == rule) return context;
      if (context->getRuleIndex() == Parser::RuleStatement) break;
    }
    return nullptr;
  }

  [[nodiscard]] Diagnostic unexpected() const {
    if (const Token* suspect = foreignSuspect()) {
      const std::string spelling = std::format(" {} ", suspect->span.text());
      const auto* habit = std::ranges::find_if(kHabits, [&](Habit h) { return h.spellings.contains(spelling); });
      if (habit != kHabits.end()) {
        return {.message = "Millrace has no " + describe(*suspect),
                .span = suspect->span,
                .hints = {std::string(habit->hint)}};
      }
    }
    Diagnostic error{.message = std::format("expected {}, found {}", expectation(), describe(found())),
                     .span = found().span};
    if (const std::string_view hint = likelyFix(); !hint.empty()) {
      error.hint(std::string(hint));
    } else if (at_ == start_ + 1 && first().type == Lexer::Name) {
      const std::vector<std::string> keywords{"let",    "var",     "fn",       "if",     "for",   "while",
                                              "return", "emit",    "assert",   "param",  "type",  "test",
                                              "mapper", "reducer", "combiner", "import", "extern"};
      error.suggest(first().span.text(), keywords);
    } else if (expectsCloser() && (isNameOrLiteral(found().type) || found().type == Lexer::Label)) {
      error.label(tokens_[at_ - 1].span, "is a comma missing after this?");
    }
    return error;
  }

  /// The token that would be to blame, were it a keyword or operator of another language.
  [[nodiscard]] const Token* foreignSuspect() const {
    if (found().type == Lexer::Foreign)
      return expects(Lexer::HoleClose) && found().span.text() == "!" ? nullptr : &found();
    if (before() == Lexer::BlockClose) return &found();
    if (before() == Lexer::Name && (at_ == start_ + 1 || tokens_[at_ - 1].span.text() == "lambda")) {
      return &tokens_[at_ - 1];
    }
    const bool startsBody = found().type == Lexer::BlockOpen || found().type == Lexer::Colon;
    return startsBody ? &first() : nullptr;
  }

  [[nodiscard]] std::string expectation() const {
    if (expects(Lexer::Let)) return "a statement";
    if (expects(Lexer::Mapper)) return "a function, mapper, reducer or combiner after the annotation";
    if (expectsOperand()) return isIn(Parser::RuleType) ? "a type" : "an expression";

    const auto* wanted = std::ranges::find_if(kRequiredTokens, [&](const auto& entry) { return expects(entry.first); });
    std::string token(wanted != kRequiredTokens.end() ? wanted->second : "something else");
    if (!expectsCloser()) return token;
    if (before() != Lexer::LeftParen && before() != Lexer::LeftBracket && before() != Lexer::LeftBrace) {
      return "`,` or " + token;
    }
    return (parser_.getContext()->getRuleIndex() == Parser::RuleParameters ? "a name or " : "an expression or ") +
           token;
  }

  [[nodiscard]] std::string_view likelyFix() const {
    for (const auto fix : {&Explainer::fixForCharacter, &Explainer::fixForBody, &Explainer::fixForType,
                           &Explainer::fixForDeclaration, &Explainer::fixForStatement, &Explainer::fixForExpression}) {
      if (const std::string_view hint = (this->*fix)(); !hint.empty()) return hint;
    }
    return {};
  }

  [[nodiscard]] std::string_view fixForCharacter() const {
    if (found().span.text() == "\r") return "save the script with LF or CRLF line endings";
    const bool isUsedAsName =
        expectsOperand() ? after() == Lexer::Assign : expects(Lexer::Name) || isIn(Parser::RuleParameters);
    if (isReservedWord(found().type) && isUsedAsName)
      return "this word is reserved; to use it as a name, put it in backticks";
    return {};
  }

  [[nodiscard]] std::string_view fixForBody() const {
    constexpr std::string_view kBraces = "a body goes between `{` and `}`, with no colon before it";
    if (found().type == Lexer::Else)
      return after() == Lexer::Colon ? kBraces : "`else` belongs after the `}` of an `if`";
    if (found().type == Lexer::BlockOpen && first().type == Lexer::Extern) return "an `extern fn` has no body";
    if (!expects(Lexer::BlockOpen) || found().type == Lexer::Assign) return {};
    if (found().type == Lexer::Colon) return kBraces;
    if (found().type == Lexer::End && after() == Lexer::LeftBrace) return "move the `{` up to the end of this line";
    if (found().type == Lexer::End || isReservedWord(found().type))
      return "a body needs braces, even for one statement";
    return {};
  }

  [[nodiscard]] std::string_view fixForType() const {
    if (!isIn(Parser::RuleType)) return {};
    if (before() == Lexer::Coalesce) return "one `?` is enough: `int?` holds an `int` or null";
    if (before() == Lexer::Greater || before() == Lexer::ShiftRight)
      return "item types go in square brackets: list[int]";
    return {};
  }

  [[nodiscard]] std::string_view fixForDeclaration() const {
    if (isIn(Parser::RuleImportFile)) return kImportHint;
    if (parser_.getContext()->getRuleIndex() == Parser::RuleParameters && found().type == Lexer::Name) {
      return "a parameter is written `name` or `name: type`, with commas between parameters";
    }
    if (isIn(Parser::RuleBinding) && expects(Lexer::Assign)) {
      if (tokens_[at_ - 1].span.text() == "mut") return "declare a variable that changes with `var`";
      if (found().type == Lexer::End) return "a name gets its first value where it is declared: var count = 0";
    }
    if (at_ == start_ + 1 && found().type == Lexer::Colon) return "a declaration starts with `let` or `var`";
    return {};
  }

  [[nodiscard]] std::string_view fixForStatement() const {
    if (at_ == start_ && found().type == Lexer::Dot) return "to go on with the line before, start this one with `|>`";
    if (at_ == start_ && isInfixOperator(found().type))
      return "to go on with the line before, end it with the operator";
    if (first().type == Lexer::For && isIn(Parser::RulePattern))
      return "write `for x in xs { … }` or `for i in range(n) { … }`";
    if (at_ == start_ + 1 && first().span.text() == "print") return "`print` is a function: print(…)";
    if (before() == Lexer::Minus && before(2) == Lexer::Minus) return "to count down, write `x -= 1`";
    if (found().type != Lexer::Assign || expects(Lexer::Name) || expectsOperand()) return {};
    if (first().type == Lexer::Emit && expects(Lexer::End))
      return "to name the columns, emit a record: emit (word=w, n=1)";
    return "to compare, write `==`; an assignment is a statement of its own";
  }

  [[nodiscard]] std::string_view fixForExpression() const {
    if (expects(Lexer::Null) && !expectsOperand())
      return "write `is null` or `is not null`; compare other values with `==`";
    if (expects(Lexer::Else)) return "a choice between values is written `a if condition else b`";
    if (before() == Lexer::Question && isNameOrLiteral(found().type)) return "for `c ? a : b`, write `a if c else b`";
    if (before() == Lexer::Pipe || before(2) == Lexer::Pipe) return "`|>` is followed by a call, as in `|> count()`";
    if (before() == Lexer::Dot && before(2) == Lexer::Int) return "write a digit after the point: 1.0";
    if (found().type == Lexer::Float && found().span.text().starts_with('.')) return "a tuple's item is written t[0]";
    if (found().type == Lexer::Arrow) return "a lambda is written with `=>`";
    if (found().type == Lexer::LeftParen && !expects(Lexer::Name)) return "only a function's name can be called";
    return {};
  }

  /// Whether `//` stands where nothing can be divided, or has two words after it.
  [[nodiscard]] bool isInSlashComment() const {
    if (found().type == Lexer::DoubleSlash) return true;
    const bool isWord = isNameOrLiteral(found().type) || isReservedWord(found().type);
    return isWord && (before() == Lexer::DoubleSlash || before(2) == Lexer::DoubleSlash);
  }

  antlr4::Parser& parser_;
  std::span<const Token> tokens_;
  antlr4::misc::IntervalSet expected_;
  std::size_t at_;
  std::size_t start_;
};

}  // namespace

Diagnostic explainFailure(antlr4::Parser& parser, std::span<const Token> tokens) {
  return Explainer(parser, tokens).explain();
}

}  // namespace millrace::syntax
