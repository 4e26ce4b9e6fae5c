#include "compiler/syntax/parse.h"

#include <simdutf.h>

#include <unordered_set>

#include "compiler/syntax/explain.h"
#include "compiler/syntax/tree_builder.h"

namespace millrace {
namespace syntax {
namespace {

/// A pair of brackets takes 16 rules, so this allows some 250 of them, in under a megabyte of stack.
constexpr std::size_t kDeepestRule = 4096;
/// Past this many errors the text is no script, and each further one would only cost time.
constexpr std::size_t kMostErrors = 100;

struct TooManyErrors : std::exception {};

class DepthLimitedParser final : public Parser {
 public:
  DepthLimitedParser(antlr4::TokenStream* stream, std::span<const Token> tokens)
      : MillraceParser(stream), tokens_(tokens) {}

  void enterRule(antlr4::ParserRuleContext* context, std::size_t state, std::size_t rule) override {
    // Leaving a rule cannot be overridden, so those that were left since the last call are dropped here.
    while (!open_.empty() && open_.back() != context->parent) open_.pop_back();
    open_.push_back(context);
    if (open_.size() > kDeepestRule) throw TooDeep(tokens_[getCurrentToken()->getTokenIndex()].span);
    MillraceParser::enterRule(context, state, rule);
  }

 private:
  std::span<const Token> tokens_;
  std::vector<antlr4::tree::ParseTree*> open_;
};

/// Reports a statement's first error and skips the rest of it. It never guesses at tokens to insert or delete, since
/// wrong guesses are what makes errors cascade.
class StatementRecovery final : public antlr4::ANTLRErrorStrategy {
 public:
  StatementRecovery(std::span<const Token> tokens, Diagnostics& diagnostics)
      : tokens_(tokens), diagnostics_(diagnostics) {}

  void reset(antlr4::Parser* /*parser*/) override {}
  void reportMatch(antlr4::Parser* /*parser*/) override {}
  bool inErrorRecoveryMode(antlr4::Parser* /*parser*/) override { return false; }
  antlr4::Token* recoverInline(antlr4::Parser* parser) override { throw antlr4::InputMismatchException(parser); }

  void reportError(antlr4::Parser* parser, const antlr4::RecognitionException& /*error*/) override {
    if (!std::exchange(isUnwinding_, true)) report(*parser);
  }

  void recover(antlr4::Parser* parser, std::exception_ptr error) override {
    if (parser->getContext()->getRuleIndex() != Parser::RuleStatement) std::rethrow_exception(error);
    isUnwinding_ = false;
    skipStatement(*parser->getTokenStream());
  }

  /// A list of statements would end at a token that cannot start one; this makes it go on.
  void sync(antlr4::Parser* parser) override {
    const std::size_t rule = parser->getContext()->getRuleIndex();
    if (rule != Parser::RuleScript && rule != Parser::RuleBlock) return;
    const antlr4::atn::ATN& atn = parser->getATN();
    const antlr4::misc::IntervalSet& allowed = atn.nextTokens(atn.states[parser->getState()]);
    antlr4::TokenStream& stream = *parser->getTokenStream();
    while (!allowed.contains(stream.LA(1))) {
      report(*parser);
      skipStatement(stream);
    }
  }

 private:
  void report(antlr4::Parser& parser) {
    const Diagnostic* fault = tokens_[parser.getCurrentToken()->getTokenIndex()].fault.get();
    if (fault != nullptr && !reportedFaults_.insert(fault).second) return;
    diagnostics_.all().push_back(explainFailure(parser, tokens_));
    if (++errorCount_ == kMostErrors) throw TooManyErrors();
  }

  static void skipStatement(antlr4::TokenStream& stream) {
    std::size_t openBlocks = 0;
    for (std::size_t type = stream.LA(1); type != Lexer::EOF; type = stream.LA(1)) {
      if (type == Lexer::BlockOpen) ++openBlocks;
      if (type == Lexer::BlockClose && openBlocks-- == 0) return;
      stream.consume();
      // A `{` that starts the next line is this statement's body.
      if (type == Lexer::End && openBlocks == 0 && stream.LA(1) != Lexer::LeftBrace) return;
    }
  }

  std::span<const Token> tokens_;
  Diagnostics& diagnostics_;
  std::unordered_set<const Diagnostic*> reportedFaults_;
  std::size_t errorCount_ = 0;
  bool isUnwinding_ = false;
};

bool checkEncoding(Span text, Diagnostics& diagnostics) {
  const simdutf::result checked = simdutf::validate_utf8_with_errors(text.text().data(), text.text().size());
  if (checked.error == simdutf::SUCCESS) return true;
  const auto at = static_cast<std::uint32_t>(text.begin + checked.count);
  diagnostics.error({.file = text.file, .begin = at, .end = at + 1}, "the script is not valid UTF-8")
      .hint("save it with the encoding UTF-8");
  return false;
}

ast::Script parseTokens(std::span<const Token> tokens, Diagnostics& diagnostics) {
  std::vector<std::unique_ptr<antlr4::Token>> types;
  types.reserve(tokens.size());
  for (const Token& token : tokens) {
    types.push_back(std::make_unique<antlr4::CommonToken>(token.fault ? std::size_t{Lexer::Fault} : token.type));
  }
  antlr4::ListTokenSource source(std::move(types));
  antlr4::BufferedTokenStream stream(&source);
  DepthLimitedParser parser(&stream, tokens);
  parser.setErrorHandler(std::make_shared<StatementRecovery>(tokens, diagnostics));
  return TreeBuilder(tokens, diagnostics).script(parser.script());
}

}  // namespace
}  // namespace syntax

ast::Script parse(Span text, Diagnostics& diagnostics) {
  if (!syntax::checkEncoding(text, diagnostics)) return {};
  try {
    return syntax::parseTokens(syntax::layOut(syntax::scan(text)), diagnostics);
  } catch (const syntax::TooDeep& error) {
    diagnostics.error(error.where, "this is nested too deeply, or chains too many operations")
        .hint("split it up with `let` or a `fn`; a long `or` can become `in [...]`, and a long `else if` a dict");
    return {};
  } catch (const syntax::TooManyErrors&) {
    return {};
  }
}

}  // namespace millrace
