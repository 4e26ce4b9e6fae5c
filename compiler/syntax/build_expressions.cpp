#include <algorithm>
#include <array>
#include <limits>
#include <ranges>

#include "compiler/syntax/spelling.h"
#include "compiler/syntax/tree_builder.h"

namespace millrace::syntax {
namespace {

using Form = ast::Argument::Form;

template <typename Kind>
ast::ExprPtr make(Kind node, Span span) {
  auto result = std::make_unique<ast::Expr>();
  result->node.emplace<Kind>(std::move(node));
  result->span = span;
  return result;
}

/// Skips the levels of precedence that have no operator here.
antlr4::ParserRuleContext* innermost(antlr4::tree::ParseTree* node) {
  while (node->children.size() == 1 && antlr4::RuleContext::is(node->children.front())) node = node->children.front();
  return static_cast<antlr4::ParserRuleContext*>(node);
}

std::string nameOf(const Token& token) {
  const std::string_view text = token.span.text();
  return std::string(text.starts_with('`') ? text.substr(1, text.size() - 2) : text);
}

/// Our spelling of one of Python's constants; empty for any other name.
std::string_view constantMeantBy(std::string_view name) {
  if (name == "None") return "null";
  if (name == "True") return "true";
  return name == "False" ? "false" : "";
}

ast::CompareOp compareOp(std::size_t firstToken) {
  switch (firstToken) {
    case Lexer::Equal: return ast::CompareOp::Equal;
    case Lexer::NotEqual: return ast::CompareOp::NotEqual;
    case Lexer::Less: return ast::CompareOp::Less;
    case Lexer::LessEqual: return ast::CompareOp::LessEqual;
    case Lexer::Greater: return ast::CompareOp::Greater;
    case Lexer::GreaterEqual: return ast::CompareOp::GreaterEqual;
    case Lexer::In: return ast::CompareOp::In;
    default: return ast::CompareOp::NotIn;
  }
}

ast::UnaryOp prefixOp(std::size_t token) {
  switch (token) {
    case Lexer::Minus: return ast::UnaryOp::Negate;
    case Lexer::Plus: return ast::UnaryOp::Plus;
    case Lexer::Tilde: return ast::UnaryOp::Invert;
    default: return ast::UnaryOp::Not;
  }
}

}  // namespace

ast::BinaryOp TreeBuilder::binaryOp(std::string_view spelling) {
  using enum ast::BinaryOp;
  using Entry = std::pair<std::string_view, ast::BinaryOp>;
  static constexpr auto kOperators = std::to_array<Entry>({{"+", Add},
                                                           {"-", Subtract},
                                                           {"*", Multiply},
                                                           {"/", Divide},
                                                           {"//", FloorDivide},
                                                           {"%", Modulo},
                                                           {"**", Power},
                                                           {"&", BitAnd},
                                                           {"|", BitOr},
                                                           {"^", BitXor},
                                                           {"<<", ShiftLeft},
                                                           {">>", ShiftRight},
                                                           {"??", Coalesce},
                                                           {"and", And},
                                                           {"or", Or}});
  return std::ranges::find(kOperators, spelling, &Entry::first)->second;
}

ast::ExprPtr TreeBuilder::expression(Node* node) {
  if (node == nullptr) return nullptr;
  Rule* context = innermost(node);
  const Nesting nesting(*this, context);
  switch (context->getRuleIndex()) {
    case Parser::RuleExpressions: return bareTuple(static_cast<Parser::ExpressionsContext*>(context));
    case Parser::RuleExpression: return conditionalOrLambda(static_cast<Parser::ExpressionContext*>(context));
    case Parser::RuleComparison: return comparison(context);
    case Parser::RuleInversion: return prefixed(context);
    case Parser::RuleFactor:
      return Terminal::is(context->children.front()) ? prefixed(context)
                                                     : factor(static_cast<Parser::FactorContext*>(context));
    case Parser::RuleAtom: return atom(static_cast<Parser::AtomContext*>(context));
    case Parser::RuleFormatString: return formatString(static_cast<Parser::FormatStringContext*>(context));
    case Parser::RuleArguments: return parenthesised(static_cast<Parser::ArgumentsContext*>(context));
    default: return operatorChain(context);
  }
}

ast::ExprPtr TreeBuilder::conditionalOrLambda(Parser::ExpressionContext* context) {
  if (context->FatArrow() != nullptr) {
    return make(
        ast::Lambda{.parameters = lambdaParameters(context->disjunction(0)), .body = expression(context->expression())},
        spanOf(context));
  }
  return make(ast::Conditional{.condition = expression(context->disjunction(1)),
                               .whenTrue = expression(context->disjunction(0)),
                               .whenFalse = expression(context->expression())},
              spanOf(context));
}

std::vector<ast::Identifier> TreeBuilder::lambdaParameters(Rule* context) {
  std::vector<Rule*> entries{context};
  if (Rule* inner = innermost(context); inner->getRuleIndex() == Parser::RuleArguments) {
    const auto listed = static_cast<Parser::ArgumentsContext*>(inner)->argument();
    entries.assign(listed.begin(), listed.end());
  }
  std::vector<ast::Identifier> result;
  for (Rule* entry : entries) {
    if (entry->start == entry->stop && entry->start->getType() == Lexer::Name) {
      result.push_back(identifier(tokenOf(entry->start)));
    } else {
      diagnostics_.error(spanOf(entry), "a lambda's parameter must be a plain name")
          .hint("write `x => x + 1`, or `(a, b) => a + b`");
    }
  }
  return result;
}

ast::ExprPtr TreeBuilder::comparison(Rule* context) {
  const Nesting nesting(*this, context, context->children.size() / 2);
  ast::Comparison result;
  for (Node* child : context->children) {
    auto* rule = static_cast<Rule*>(child);
    if (rule->getRuleIndex() == Parser::RuleComparator) {
      result.ops.push_back(compareOp(rule->start->getType()));
    } else {
      result.operands.push_back(expression(rule));
    }
  }
  return make(std::move(result), spanOf(context));
}

ast::ExprPtr TreeBuilder::operatorChain(Rule* context) {
  const std::vector<Node*>& children = context->children;
  const Nesting nesting(*this, context, children.size() / 2);
  const Span start = tokenOf(context->start).span;
  ast::ExprPtr left = expression(children.front());
  for (std::size_t i = 1; i < children.size(); i += 2) {
    const Token& op = tokenOf(children[i]);
    if (op.type == Lexer::Is) {
      const bool isNegated = tokenOf(children[i + 1]).type == Lexer::Not;
      if (isNegated) ++i;
      left =
          make(ast::Unary{.op = isNegated ? ast::UnaryOp::IsNotNull : ast::UnaryOp::IsNull, .operand = std::move(left)},
               start.through(tokenOf(children[i + 1]).span));
    } else {
      auto* right = static_cast<Rule*>(children[i + 1]);
      left = make(ast::Binary{.op = binaryOp(op.span.text()), .left = std::move(left), .right = expression(right)},
                  start.through(spanOf(right)));
    }
  }
  return left;
}

ast::ExprPtr TreeBuilder::prefixed(Rule* context) {
  const ast::UnaryOp op = prefixOp(context->start->getType());
  auto* operand = static_cast<Rule*>(context->children.back());
  const bool isInt = operand->start == operand->stop && operand->start->getType() == Lexer::Int;
  if (op == ast::UnaryOp::Negate && isInt && isSmallestIntNegated(spanOf(operand))) {
    return make(ast::Literal{.value = std::numeric_limits<std::int64_t>::min()}, spanOf(context));
  }
  return make(ast::Unary{.op = op, .operand = expression(operand)}, spanOf(context));
}

ast::ExprPtr TreeBuilder::factor(Parser::FactorContext* context) {
  const std::vector<Parser::SuffixContext*> suffixes = context->suffix();
  const Nesting nesting(*this, context, suffixes.size());
  const Span start = tokenOf(context->start).span;
  ast::ExprPtr result = expression(context->atom());
  for (Parser::SuffixContext* suffix : suffixes)
    result = suffixed(std::move(result), suffix, start.through(spanOf(suffix)));
  if (context->factor() == nullptr) return result;
  return make(
      ast::Binary{.op = ast::BinaryOp::Power, .left = std::move(result), .right = expression(context->factor())},
      spanOf(context));
}

ast::ExprPtr TreeBuilder::suffixed(ast::ExprPtr object, Parser::SuffixContext* suffix, Span span) {
  if (suffix->Question() != nullptr) return make(ast::Nullable{.inner = std::move(object)}, span);
  if (Parser::SubscriptContext* subscript = suffix->subscript()) {
    if (Parser::SliceContext* slice = subscript->slice()) {
      return make(ast::Slice{.object = std::move(object),
                             .start = expression(subscript->expression(0)),
                             .stop = expression(slice->upper),
                             .step = expression(slice->step)},
                  span);
    }
    ast::Index index{.object = std::move(object)};
    for (Rule* item : subscript->expression()) index.indices.push_back(expression(item));
    return make(std::move(index), span);
  }
  ast::Identifier name = identifier(tokenOf(suffix->Name()));
  if (suffix->arguments() == nullptr)
    return make(ast::Field{.object = std::move(object), .name = std::move(name)}, span);

  ast::Call call{.callee = std::move(name),
                 .arguments = arguments(suffix->arguments()),
                 .style = suffix->Pipe() != nullptr ? ast::Call::Style::Pipe : ast::Call::Style::Method};
  const Span objectSpan = object->span;
  call.arguments.insert(call.arguments.begin(), {.value = std::move(object), .span = objectSpan});
  return make(std::move(call), span);
}

ast::ExprPtr TreeBuilder::atom(Parser::AtomContext* context) {
  const Token& first = tokenOf(context->start);
  const Span span = spanOf(context);
  if (first.type == Lexer::LeftBracket || first.type == Lexer::LeftBrace) {
    return container(context->items(), first.type == Lexer::LeftBrace, span);
  }
  if (first.type != Lexer::Name) return make(literal(first), span);
  if (Parser::ArgumentsContext* list = context->arguments()) {
    return make(ast::Call{.callee = identifier(first), .arguments = arguments(list)}, span);
  }
  if (!constantMeantBy(span.text()).empty()) pythonConstantsUsed_.push_back(span);
  return make(ast::Name{.text = nameOf(first)}, span);
}

ast::Literal TreeBuilder::literal(const Token& token) {
  switch (token.type) {
    case Lexer::Int: return {.value = decodeInt(token.span, diagnostics_)};
    case Lexer::Float: return {.value = decodeFloat(token.span, diagnostics_)};
    case Lexer::Inf: return {.value = std::numeric_limits<double>::infinity()};
    case Lexer::Nan: return {.value = std::numeric_limits<double>::quiet_NaN()};
    case Lexer::String: return {.value = stringValue(token)};
    case Lexer::True: return {.value = true};
    case Lexer::False: return {.value = false};
    default: return {.value = ast::Null{}};
  }
}

ast::ExprPtr TreeBuilder::formatString(Parser::FormatStringContext* context) {
  const Span opening = tokenOf(context->start).span;
  ast::FormatString result;
  std::string text;
  for (Node* child : context->children) {
    if (Terminal::is(child)) {
      if (tokenOf(child).type == Lexer::FormatText) text = decodeText(tokenOf(child).span, opening, diagnostics_);
      continue;
    }
    auto* hole = static_cast<Parser::HoleContext*>(child);
    result.parts.push_back({.text = std::exchange(text, {}), .value = expression(hole->expression())});
    if (Terminal* spec = hole->FormatSpec()) {
      result.parts.back().spec = decodeText(tokenOf(spec).span, opening, diagnostics_).substr(1);
    }
  }
  if (!text.empty()) result.parts.push_back({.text = std::move(text)});
  return make(std::move(result), spanOf(context));
}

ast::ExprPtr TreeBuilder::bareTuple(Parser::ExpressionsContext* context) {
  ast::Tuple result;
  for (Rule* item : context->expression()) result.items.push_back({.value = expression(item), .span = spanOf(item)});
  return make(std::move(result), spanOf(context));
}

ast::ExprPtr TreeBuilder::parenthesised(Parser::ArgumentsContext* context) {
  std::vector<ast::Argument> items = arguments(context);
  const bool onlyGroups =
      items.size() == 1 && items.front().form == Form::Positional && context->TrailingComma() == nullptr;
  if (onlyGroups) return std::move(items.front().value);
  return make(ast::Tuple{.items = std::move(items)}, spanOf(context));
}

std::vector<ast::Argument> TreeBuilder::arguments(Parser::ArgumentsContext* context) {
  std::vector<ast::Argument> result;
  if (context == nullptr) return result;
  for (Parser::ArgumentContext* entry : context->argument()) {
    if (!result.empty() && entry->clause(0) != nullptr) {
      diagnostics_.error(spanOf(entry), "it is unclear where this comprehension starts")
          .hint("put it in brackets; a tuple in one needs parentheses too: [(a, b) for a in xs]");
    }
    result.push_back(argument(entry));
  }
  return result;
}

ast::Argument TreeBuilder::argument(Parser::ArgumentContext* context) {
  const Span span = spanOf(context);
  if (context->clause(0) != nullptr) {
    return {.value = comprehension(context, ast::Comprehension::Kind::List, context->expression(), nullptr, span),
            .span = span};
  }
  ast::Argument result{.value = expression(context->children.back()), .span = span};
  if (context->Star() != nullptr) result.form = Form::Spread;
  if (context->Label() != nullptr) {
    result.form = context->Colon() != nullptr ? Form::Typed : Form::Named;
    result.label = identifier(tokenOf(context->start));
  }
  return result;
}

ast::ExprPtr TreeBuilder::container(Parser::ItemsContext* context, bool hasBraces, Span span) {
  if (context == nullptr) return hasBraces ? make(ast::Dict{}, span) : make(ast::List{}, span);
  const std::vector<Parser::ItemContext*> items = context->item();
  const auto isPair = [](Parser::ItemContext* item) { return item->Colon() != nullptr; };
  const bool isDict = hasBraces && isPair(items.front());
  if (const auto odd = std::ranges::find(items, !isDict, isPair); odd != items.end()) {
    diagnostics_.error(spanOf(*odd), isDict ? "this key has no value" : "only a dict has `key: value` items")
        .hint(R"(a dict is written {"a": 1, "b": 2}, a set {"a", "b"} and a list ["a", "b"])");
    return make(ast::List{}, span);
  }
  if (context->clause(0) != nullptr) {
    using enum ast::Comprehension::Kind;
    const auto kindInBraces = isDict ? Dict : Set;
    return comprehension(context, hasBraces ? kindInBraces : List, items.front()->expression(0),
                         items.front()->expression(1), span);
  }
  if (isDict) {
    ast::Dict dict;
    for (auto* item : items)
      dict.entries.emplace_back(expression(item->expression(0)), expression(item->expression(1)));
    return make(std::move(dict), span);
  }
  std::vector<ast::ExprPtr> values;
  values.reserve(items.size());
  for (Rule* item : items) values.push_back(expression(item));
  return hasBraces ? make(ast::Set{.items = std::move(values)}, span)
                   : make(ast::List{.items = std::move(values)}, span);
}

ast::ExprPtr TreeBuilder::comprehension(Rule* context, ast::Comprehension::Kind kind, Rule* item, Rule* value,
                                        Span span) {
  const auto clauses = context->getRuleContexts<Parser::ClauseContext>();
  // Each `for` and each `if` becomes a statement inside the one before.
  std::size_t levels = 0;
  for (Parser::ClauseContext* clause : clauses) levels += clause->disjunction().size();
  const Nesting nesting(*this, context, levels);

  ast::Comprehension result{.kind = kind, .item = expression(item), .value = expression(value)};
  for (Parser::ClauseContext* clause : clauses) {
    const std::vector<Parser::DisjunctionContext*> parts = clause->disjunction();
    result.clauses.push_back({.pattern = pattern(clause->patterns()), .source = expression(parts.front())});
    for (Rule* test : parts | std::views::drop(1)) result.clauses.back().conditions.push_back(expression(test));
  }
  return make(std::move(result), span);
}

ast::Identifier TreeBuilder::identifier(const Token& token) {
  ast::Identifier result{.text = nameOf(token), .span = token.span};
  if (!constantMeantBy(result.text).empty()) pythonConstantsDeclared_.insert(result.text);
  return result;
}

std::string TreeBuilder::stringValue(const Token& token) {
  return decodeText(bodyOf(token.span), openingOf(token.span), diagnostics_);
}

void TreeBuilder::reportPythonConstants() {
  for (const Span use : pythonConstantsUsed_) {
    if (pythonConstantsDeclared_.contains(use.text())) continue;
    diagnostics_.error(use, "Millrace has no `" + std::string(use.text()) + '`')
        .hint("write `" + std::string(constantMeantBy(use.text())) + "`; a column of this name goes in backticks");
  }
}

}  // namespace millrace::syntax
