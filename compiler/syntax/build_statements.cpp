#include <algorithm>

#include "compiler/syntax/tree_builder.h"

namespace millrace::syntax {
namespace {

constexpr std::size_t kDeepestTree = 1000;

/// The one rule inside each statement of a script or block that parsed.
std::vector<antlr4::ParserRuleContext*> statementsOf(antlr4::ParserRuleContext* context) {
  std::vector<antlr4::ParserRuleContext*> result;
  for (Parser::StatementContext* statement : context->getRuleContexts<Parser::StatementContext>()) {
    if (!statement->exception) result.push_back(static_cast<antlr4::ParserRuleContext*>(statement->children.front()));
  }
  return result;
}

bool isDeclaration(antlr4::ParserRuleContext* context) {
  const std::size_t rule = context->getRuleIndex();
  return rule == Parser::RuleFunction || rule == Parser::RuleTypeAlias || rule == Parser::RuleImportFile ||
         rule == Parser::RuleTest || rule == Parser::RuleParam;
}

ast::Function::Kind functionKind(std::size_t keyword) {
  switch (keyword) {
    case Lexer::Extern: return ast::Function::Kind::Extern;
    case Lexer::Mapper: return ast::Function::Kind::Mapper;
    case Lexer::Reducer: return ast::Function::Kind::Reducer;
    case Lexer::Combiner: return ast::Function::Kind::Combiner;
    default: return ast::Function::Kind::Fn;
  }
}

std::string_view withoutLeading(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.size(), text.find_first_not_of(characters)));
}

/// The text of the comment that comes right after `statement`.
std::string commentAfter(Span statement) {
  std::string_view rest = withoutLeading(statement.file->text().substr(statement.end), " \t;");
  if (!rest.starts_with('#')) return {};
  rest = withoutLeading(rest.substr(0, rest.find('\n')), "# \t");
  return std::string(rest.substr(0, rest.find_last_not_of(" \t\r") + 1));
}

}  // namespace

TreeBuilder::Nesting::Nesting(TreeBuilder& builder, Rule* context, std::size_t levels)
    : depth_(builder.depth_), levels_(levels) {
  if (depth_ + levels > kDeepestTree) throw TooDeep(builder.spanOf(context));
  depth_ += levels;
}

ast::Script TreeBuilder::script(Parser::ScriptContext* context) {
  ast::Script result;
  for (Rule* item : statementsOf(context)) {
    if (isDeclaration(item)) {
      declare(item, result);
    } else {
      result.statements.push_back(statement(item));
    }
  }
  reportPythonConstants();
  return result;
}

void TreeBuilder::declare(Rule* context, ast::Script& script) {
  const Span span = spanOf(context);
  const Token& name = tokens_[context->start->getTokenIndex() + 1];
  switch (context->getRuleIndex()) {
    case Parser::RuleFunction:
      script.functions.push_back(function(static_cast<Parser::FunctionContext*>(context)));
      break;
    case Parser::RuleTypeAlias:
      script.types.push_back({.name = identifier(name), .type = expression(context->children.back())});
      break;
    case Parser::RuleImportFile: script.imports.push_back({.path = stringValue(name), .span = span}); break;
    case Parser::RuleTest:
      script.tests.push_back(
          {.name = stringValue(name), .body = body(static_cast<Parser::TestContext*>(context)->block()), .span = span});
      break;
    default: script.statements.push_back({.node = param(static_cast<Parser::ParamContext*>(context)), .span = span});
  }
}

ast::Function TreeBuilder::function(Parser::FunctionContext* context) {
  Parser::SignatureContext* signature = context->signature();
  ast::Function result{.kind = functionKind(context->kind->getType()),
                       .name = identifier(tokenOf(signature->Name())),
                       .result = expression(signature->type()),
                       .span = spanOf(context)};
  for (Parser::AnnotationContext* annotation : context->annotation()) {
    const Token& name = tokenOf(annotation->Name());
    Parser::ArgumentsContext* list = annotation->arguments();
    result.annotations.push_back(
        {.name = identifier(name),
         .arguments = arguments(list),
         .span = tokenOf(annotation->start).span.through(list != nullptr ? spanOf(list) : name.span)});
  }
  if (Parser::TypeParametersContext* types = signature->typeParameters()) {
    for (Terminal* name : types->Name()) result.typeParameters.push_back(identifier(tokenOf(name)));
  }
  for (Parser::ParameterContext* parameter : signature->parameters()->parameter()) {
    result.parameters.push_back({.name = identifier(tokenOf(parameter->name)),
                                 .isMutable = parameter->Var() != nullptr,
                                 .type = expression(parameter->type()),
                                 .defaultValue = expression(parameter->expression())});
  }
  if (context->block() != nullptr) result.body = body(context->block());

  const bool isBlock = result.kind != ast::Function::Kind::Fn && result.kind != ast::Function::Kind::Extern;
  if (isBlock && result.result) {
    diagnostics_.error(result.result->span, "only a `fn` has a result type")
        .hint("declare the columns that it emits on the line before: @output(word: string, n: int)");
  }
  if (isBlock && !result.typeParameters.empty()) {
    diagnostics_.error(spanOf(signature->typeParameters()), "only a `fn` has type parameters")
        .hint("leave them out: a block is checked against each table that it is used on");
  }
  return result;
}

ast::Param TreeBuilder::param(Parser::ParamContext* context) {
  return {.name = identifier(tokenOf(context->Name())),
          .type = expression(context->type()),
          .defaultValue = expression(context->expression()),
          .help = commentAfter(spanOf(context))};
}

ast::Body TreeBuilder::body(Parser::BlockContext* context) {
  ast::Body result{.span = spanOf(context)};
  for (Rule* item : statementsOf(context)) {
    if (isDeclaration(item)) {
      diagnostics_.error(tokenOf(item->start).span, "a declaration cannot be inside a body")
          .hint("move it to the top level of the script");
    } else {
      result.statements.push_back(statement(item));
    }
  }
  return result;
}

ast::Stmt TreeBuilder::statement(Rule* context) {
  const Nesting nesting(*this, context);
  const Span span = spanOf(context);
  const auto with = [&](auto node) { return ast::Stmt{.node = std::move(node), .span = span}; };
  switch (context->start->getType()) {
    case Lexer::Let:
    case Lexer::Var: {
      auto* binding = static_cast<Parser::BindingContext*>(context);
      return with(ast::Let{.isMutable = binding->Var() != nullptr,
                           .pattern = pattern(binding->patterns()),
                           .type = expression(binding->type()),
                           .value = expression(binding->expressions())});
    }
    case Lexer::If: return with(ifElse(static_cast<Parser::IfElseContext*>(context)));
    case Lexer::For: {
      auto* loop = static_cast<Parser::ForLoopContext*>(context);
      return with(ast::For{
          .pattern = pattern(loop->patterns()), .source = expression(loop->expression()), .body = body(loop->block())});
    }
    case Lexer::While: {
      auto* loop = static_cast<Parser::WhileLoopContext*>(context);
      return with(ast::While{.condition = condition(loop->expression()), .body = body(loop->block())});
    }
    case Lexer::Break: return with(ast::Break{});
    case Lexer::Continue: return with(ast::Continue{});
    case Lexer::Return:
      return with(ast::Return{.value = expression(static_cast<Parser::JumpContext*>(context)->expressions())});
    case Lexer::Emit: return with(emit(static_cast<Parser::EmitContext*>(context)));
    case Lexer::Assert: {
      auto* assertion = static_cast<Parser::AssertionContext*>(context);
      return with(ast::Assert{.condition = condition(assertion->expression(0)),
                              .message = expression(assertion->expression(1))});
    }
    default: return assignmentOrValue(static_cast<Parser::AssignmentOrValueContext*>(context));
  }
}

ast::If TreeBuilder::ifElse(Parser::IfElseContext* context) {
  ast::If result{.condition = condition(context->expression()), .then = body(context->block(0))};
  if (Parser::IfElseContext* chained = context->ifElse()) {
    result.otherwise.emplace(ast::Body{.span = spanOf(chained)}).statements.push_back(statement(chained));
  } else if (Parser::BlockContext* otherwise = context->block(1)) {
    result.otherwise = body(otherwise);
  }
  return result;
}

ast::Emit TreeBuilder::emit(Parser::EmitContext* context) {
  ast::Emit result;
  for (Parser::EmittedContext* item : context->emitted()) {
    result.items.push_back(
        {.form = item->Star() != nullptr ? ast::Argument::Form::Spread : ast::Argument::Form::Positional,
         .value = expression(item->expression()),
         .span = spanOf(item)});
  }
  return result;
}

ast::Stmt TreeBuilder::assignmentOrValue(Parser::AssignmentOrValueContext* context) {
  const Span span = spanOf(context);
  if (context->op == nullptr) return {.node = ast::Evaluate{.value = expression(context->target)}, .span = span};
  ast::Assign result{.target = expression(context->target), .value = expression(context->value)};
  const std::string_view spelling = tokenOf(context->op).span.text();
  if (spelling != "=") result.op = binaryOp(spelling.substr(0, spelling.size() - 1));
  checkTarget(*result.target, !result.op);
  return {.node = std::move(result), .span = span};
}

void TreeBuilder::checkTarget(const ast::Expr& target, bool allowsTuple) {
  if (std::holds_alternative<ast::Name>(target.node) || std::holds_alternative<ast::Field>(target.node) ||
      std::holds_alternative<ast::Index>(target.node)) {
    return;
  }
  const auto* tuple = std::get_if<ast::Tuple>(&target.node);
  const auto isPositional = [](const ast::Argument& item) { return item.form == ast::Argument::Form::Positional; };
  if (allowsTuple && tuple != nullptr && !tuple->items.empty() && std::ranges::all_of(tuple->items, isPositional)) {
    for (const ast::Argument& item : tuple->items) checkTarget(*item.value, true);
    return;
  }
  diagnostics_.error(target.span, "this cannot be assigned to")
      .hint("assign to a variable, a field `r.f` or an item `xs[i]`; to compare, write `==`");
}

ast::ExprPtr TreeBuilder::condition(Parser::ExpressionContext* context) {
  ast::ExprPtr result = expression(context);
  const auto* record = std::get_if<ast::Tuple>(&result->node);
  if (record != nullptr && record->items.size() == 1 && record->items.front().form == ast::Argument::Form::Named) {
    diagnostics_.error(result->span, "this is a record, not a condition").hint("to compare, write `==`");
  }
  return result;
}

ast::Pattern TreeBuilder::pattern(Parser::PatternsContext* context) {
  if (context->children.size() == 1) return pattern(context->pattern(0));
  const Nesting nesting(*this, context);
  ast::Pattern result{.span = spanOf(context)};
  for (Parser::PatternContext* part : context->pattern()) result.parts.push_back(pattern(part));
  return result;
}

ast::Pattern TreeBuilder::pattern(Parser::PatternContext* context) {
  ast::Pattern result = context->patterns() != nullptr ? pattern(context->patterns())
                                                       : ast::Pattern{.name = identifier(tokenOf(context->start))};
  result.span = spanOf(context);
  return result;
}

}  // namespace millrace::syntax
