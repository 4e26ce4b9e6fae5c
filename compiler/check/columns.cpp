// Arguments of steps that list, order or compute columns.

#include <algorithm>
#include <format>

#include "compiler/check/checker.h"

namespace millrace::check {
namespace {

template <typename T>
const T* literalIn(const ast::Expr& expr) {
  const auto* literal = std::get_if<ast::Literal>(&expr.node);
  return literal == nullptr ? nullptr : std::get_if<T>(&literal->value);
}

/// The items of a list or tuple, or else the expression alone.
std::vector<const ast::Expr*> itemsIn(const ast::Expr& expr) {
  std::vector<const ast::Expr*> items;
  if (const auto* list = std::get_if<ast::List>(&expr.node)) {
    for (const ast::ExprPtr& item : list->items) items.push_back(item.get());
  } else if (const auto* tuple = std::get_if<ast::Tuple>(&expr.node)) {
    for (const ast::Argument& item : tuple->items) items.push_back(item.label.text.empty() ? item.value.get() : &expr);
  } else {
    items.push_back(&expr);
  }
  return items;
}

}  // namespace

std::vector<std::string> Checker::columnNamesIn(const ast::Expr& expr, Type row) {
  if (const auto* text = literalIn<std::string>(expr)) return {*text};
  if (const auto* name = std::get_if<ast::Name>(&expr.node)) {
    if (row->fieldIndex(name->text) || !aliases_.contains(name->text)) return {name->text};
    return resolveType(expr)->names;
  }
  if (const auto* field = std::get_if<ast::Field>(&expr.node);
      field != nullptr && field->object->span.text() == "row") {
    return {field->name.text};
  }
  report(expr.span, "expected the name of a column").hint("to compute a column, name it: `derive(name=…)`");
  return {};
}

std::vector<std::size_t> Checker::checkColumnList(const ast::Expr& expr, Type row) {
  std::vector<std::size_t> columns;
  const auto add = [&](const std::vector<std::string>& names, Span span) {
    for (const std::string& name : names) {
      const std::optional<std::size_t> column = row->fieldIndex(name);
      if (!column) {
        report(span, "no column " + code(name) + " in " + code(row)).suggest(name, row->names);
      } else if (std::ranges::contains(columns, *column)) {
        report(span, "the column " + code(name) + " is listed twice");
      } else {
        columns.push_back(*column);
      }
    }
  };
  const std::vector<const ast::Expr*> items = itemsIn(expr);
  if (std::holds_alternative<ast::Tuple>(expr.node) && std::ranges::contains(items, &expr)) {
    add(resolveType(expr)->names, expr.span);
    return columns;
  }
  for (const ast::Expr* item : items) add(columnNamesIn(*item, row), item->span);
  return columns;
}

std::vector<plan::SortColumn> Checker::checkSortColumns(const ast::Expr* sort, const ast::Expr* ascending, Type row) {
  if (sort == nullptr) {
    if (ascending != nullptr)
      report(ascending->span, "`ascending=` needs `sort=`").hint("groups always come in ascending order");
    return {};
  }
  const std::size_t errorsBefore = diagnostics_.size();
  std::vector<plan::SortColumn> columns;
  for (const std::size_t column : checkColumnList(*sort, row)) {
    if (requireOrdered(row->parts[column], sort->span)) columns.push_back({.column = column});
  }
  if (ascending == nullptr || diagnostics_.size() != errorsBefore) return columns;
  const std::vector<const ast::Expr*> directions = itemsIn(*ascending);
  const bool isShared = directions.size() == 1 && directions.front() == ascending;
  if (!isShared && directions.size() != columns.size()) {
    report(ascending->span,
           std::format("`ascending=` needs one `bool`, or one for each of the {} sort columns", columns.size()));
    return columns;
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const ast::Expr& direction = *directions[isShared ? 0 : i];
    const bool* isAscending = literalIn<bool>(direction);
    if (isAscending == nullptr) report(direction.span, "write `true` or `false` here");
    columns[i].descending = isAscending != nullptr && !*isAscending;
  }
  return columns;
}

Checker::Node* Checker::checkColumnValue(const ast::Expr& expr) {
  if (!std::holds_alternative<ast::Lambda>(expr.node)) return checkValue(expr);
  return refuse(expr.span, "a step takes an expression over columns, not a lambda",
                "write it like `filter(age >= 18)`");
}

Checker::Node* Checker::checkNewColumn(const ast::Argument& argument) {
  if (argument.form != ast::Argument::Form::Named) {
    return refuse(argument.span, "a new column needs a name and a value", "write it like `total=price * units`");
  }
  return checkColumnValue(*argument.value);
}

}  // namespace millrace::check
