#include "tests/syntax/parsed.h"

#include <array>
#include <utility>

namespace millrace {
namespace {

using millrace::show;
std::string show(std::string_view text) { return std::string(text); }
std::string show(const ast::Identifier& name) { return name.text; }
std::string show(const ast::Pattern& pattern);
std::string show(const ast::Stmt& statement);
std::string show(const ast::FormatString::Part& part);
std::string show(const ast::Comprehension::Clause& clause);
std::string show(const std::pair<ast::ExprPtr, ast::ExprPtr>& entry);

template <typename Item>
std::string show(const std::vector<Item>& items, std::string_view separator = " ") {
  std::string text;
  for (const Item& item : items) text += std::string(text.empty() ? "" : separator) + show(item);
  return text;
}

template <typename... Parts>
std::string list(std::string_view head, const Parts&... parts) {
  std::string text = '(' + std::string(head);
  for (const std::string& part : {show(parts)...}) text += part.empty() ? "" : ' ' + part;
  return text + ')';
}

std::string spelling(ast::BinaryOp op) {
  return std::array{"+", "-", "*", "/", "//", "%", "**", "&", "|", "^", "<<", ">>", "??", "and", "or"}.at(
      std::to_underlying(op));
}

std::string showValue(ast::Null /*value*/) { return "null"; }
std::string showValue(bool value) { return value ? "true" : "false"; }
std::string showValue(std::int64_t value) { return std::to_string(value); }
std::string showValue(double value) { return std::to_string(value); }
std::string showValue(const std::string& value) { return '<' + value + '>'; }

std::string showNode(const ast::Literal& node) {
  return std::visit([](const auto& value) { return showValue(value); }, node.value);
}
std::string showNode(const ast::FormatString& node) { return list("format", node.parts); }
std::string showNode(const ast::Name& node) { return node.text; }
std::string showNode(const ast::Tuple& node) { return list("tuple", node.items); }
std::string showNode(const ast::List& node) { return list("list", node.items); }
std::string showNode(const ast::Set& node) { return list("set", node.items); }
std::string showNode(const ast::Dict& node) { return list("dict", node.entries); }
std::string showNode(const ast::Comprehension& node) {
  const std::array heads{"list-of", "set-of", "dict-of"};
  return list(heads.at(std::to_underlying(node.kind)), node.item, node.value, node.clauses);
}
std::string showNode(const ast::Field& node) { return list("field", node.object, node.name); }
std::string showNode(const ast::Index& node) { return list("index", node.object, node.indices); }
std::string showNode(const ast::Slice& node) { return list("slice", node.object, node.start, node.stop, node.step); }
std::string showNode(const ast::Call& node) {
  return list(std::array{"", ".", "|>"}.at(std::to_underlying(node.style)) + node.callee.text, node.arguments);
}
std::string showNode(const ast::Unary& node) {
  return list(std::array{"-", "+", "~", "not", "is-null", "is-not-null"}.at(std::to_underlying(node.op)), node.operand);
}
std::string showNode(const ast::Binary& node) { return list(spelling(node.op), node.left, node.right); }
std::string showNode(const ast::Comparison& node) {
  std::string head;
  for (const ast::CompareOp op : node.ops) {
    head += head.empty() ? "" : ",";
    head += std::array{"==", "!=", "<", "<=", ">", ">=", "in", "not-in"}.at(std::to_underlying(op));
  }
  return list(head, node.operands);
}
std::string showNode(const ast::Conditional& node) {
  return list("choose", node.condition, node.whenTrue, node.whenFalse);
}
std::string showNode(const ast::Lambda& node) { return list("=>", node.parameters, node.body); }
std::string showNode(const ast::Nullable& node) { return list("?", node.inner); }

std::string showNode(const ast::Let& node) {
  return list(node.isMutable ? "var" : "let", node.pattern, node.type, node.value);
}
std::string showNode(const ast::Assign& node) {
  return list((node.op ? spelling(*node.op) : "") + '=', node.target, node.value);
}
std::string showNode(const ast::If& node) {
  return list("if", node.condition, node.then, node.otherwise ? show(*node.otherwise) : "");
}
std::string showNode(const ast::For& node) { return list("for", node.pattern, node.source, node.body); }
std::string showNode(const ast::While& node) { return list("while", node.condition, node.body); }
std::string showNode(const ast::Break& /*node*/) { return "break"; }
std::string showNode(const ast::Continue& /*node*/) { return "continue"; }
std::string showNode(const ast::Return& node) { return list("return", node.value); }
std::string showNode(const ast::Emit& node) { return list("emit", node.items); }
std::string showNode(const ast::Assert& node) { return list("assert", node.condition, node.message); }
std::string showNode(const ast::Evaluate& node) { return show(node.value); }
std::string showNode(const ast::Param& node) {
  return list("param", node.name, node.type, node.defaultValue, showValue(node.help));
}

std::string show(const ast::Pattern& pattern) {
  return pattern.parts.empty() ? pattern.name.text : '[' + show(pattern.parts) + ']';
}
std::string show(const ast::Stmt& statement) {
  return std::visit([](const auto& node) { return showNode(node); }, statement.node);
}
std::string show(const ast::FormatString::Part& part) {
  return showValue(part.text) + (part.value ? '{' + show(part.value) + ':' + part.spec + '}' : "");
}
std::string show(const ast::Comprehension::Clause& clause) {
  return list("for", clause.pattern, clause.source, clause.conditions);
}
std::string show(const std::pair<ast::ExprPtr, ast::ExprPtr>& entry) {
  return show(entry.first) + ':' + show(entry.second);
}

}  // namespace

std::string show(const ast::ExprPtr& expr) {
  return expr ? std::visit([](const auto& node) { return showNode(node); }, expr->node) : "_";
}

std::string show(const ast::Argument& argument) {
  return argument.label.text + std::array{"", "=", ":", "*"}.at(std::to_underlying(argument.form)) +
         show(argument.value);
}

std::string show(const ast::Body& body) { return '{' + show(body.statements, "; ") + '}'; }

std::string Parsed::tree() const {
  return diagnostics.empty() ? show(script.statements, "; ") : diagnostics.render(false);
}

}  // namespace millrace
