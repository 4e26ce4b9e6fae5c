#pragma once

#include <set>
#include <span>

#include "compiler/syntax/ast.h"
#include "compiler/syntax/tokens.h"

namespace millrace::syntax {

/// Thrown where a script nests too deeply to be walked by recursion.
struct TooDeep : std::exception {
  explicit TooDeep(Span span) : where(span) {}
  Span where;
};

/// Turns ANTLR's parse tree into the AST, and refuses the forms that the grammar accepts only to stay simple.
/// Statements that did not parse are left out.
class TreeBuilder {
 public:
  TreeBuilder(std::span<const Token> tokens, Diagnostics& diagnostics) : tokens_(tokens), diagnostics_(diagnostics) {}

  [[nodiscard]] ast::Script script(Parser::ScriptContext* context);

 private:
  using Rule = antlr4::ParserRuleContext;
  using Node = antlr4::tree::ParseTree;
  using Terminal = antlr4::tree::TerminalNode;

  /// Counts levels of the tree while it lives. A chain of `n` operators is `n` levels deep, though it parses as a loop.
  class Nesting {
   public:
    Nesting(TreeBuilder& builder, Rule* context, std::size_t levels = 1);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { depth_ -= levels_; }

   private:
    std::size_t& depth_;
    std::size_t levels_;
  };

  // build_statements.cpp
  void declare(Rule* context, ast::Script& script);
  ast::Function function(Parser::FunctionContext* context);
  ast::Param param(Parser::ParamContext* context);
  ast::Body body(Parser::BlockContext* context);
  ast::Stmt statement(Rule* context);
  ast::If ifElse(Parser::IfElseContext* context);
  ast::Emit emit(Parser::EmitContext* context);
  ast::Stmt assignmentOrValue(Parser::AssignmentOrValueContext* context);
  void checkTarget(const ast::Expr& target, bool allowsTuple);
  ast::ExprPtr condition(Parser::ExpressionContext* context);
  ast::Pattern pattern(Parser::PatternsContext* context);
  ast::Pattern pattern(Parser::PatternContext* context);

  // build_expressions.cpp
  /// The expression for any rule from `type` down; null for a part that was left out.
  ast::ExprPtr expression(Node* node);
  ast::ExprPtr conditionalOrLambda(Parser::ExpressionContext* context);
  std::vector<ast::Identifier> lambdaParameters(Rule* context);
  ast::ExprPtr comparison(Rule* context);
  ast::ExprPtr operatorChain(Rule* context);
  ast::ExprPtr prefixed(Rule* context);
  ast::ExprPtr factor(Parser::FactorContext* context);
  ast::ExprPtr suffixed(ast::ExprPtr object, Parser::SuffixContext* suffix, Span span);
  ast::ExprPtr atom(Parser::AtomContext* context);
  ast::Literal literal(const Token& token);
  ast::ExprPtr formatString(Parser::FormatStringContext* context);
  ast::ExprPtr bareTuple(Parser::ExpressionsContext* context);
  ast::ExprPtr parenthesised(Parser::ArgumentsContext* context);
  std::vector<ast::Argument> arguments(Parser::ArgumentsContext* context);
  ast::Argument argument(Parser::ArgumentContext* context);
  ast::ExprPtr container(Parser::ItemsContext* context, bool hasBraces, Span span);
  ast::ExprPtr comprehension(Rule* context, ast::Comprehension::Kind kind, Rule* item, Rule* value, Span span);
  static ast::BinaryOp binaryOp(std::string_view spelling);

  [[nodiscard]] const Token& tokenOf(const antlr4::Token* token) const { return tokens_[token->getTokenIndex()]; }
  [[nodiscard]] const Token& tokenOf(Node* terminal) const {
    return tokenOf(static_cast<Terminal*>(terminal)->getSymbol());
  }
  [[nodiscard]] Span spanOf(Rule* context) const {
    return tokenOf(context->start).span.through(tokenOf(context->stop).span);
  }
  /// A name that is being declared, or that labels something.
  ast::Identifier identifier(const Token& token);
  std::string stringValue(const Token& token);
  void reportPythonConstants();

  std::span<const Token> tokens_;
  Diagnostics& diagnostics_;
  std::size_t depth_ = 0;
  /// `None`, `True` and `False` are ordinary names, and so a mistake only in a script that never declares them.
  std::vector<Span> pythonConstantsUsed_;
  std::set<std::string, std::less<>> pythonConstantsDeclared_;
};

}  // namespace millrace::syntax
