// Arguments of steps that list, order or compute columns.

#include <algorithm>
#include <format>

#include "compiler/check/step_checker.h"
#include "compiler/tree/inspect.h"

namespace millrace::check {

using namespace tree;

namespace {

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

std::vector<const Node*> StepChecker::checkConstants(const ast::Expr& expr, const std::string& what) {
  const Node* constant = requireConstant(checker_.checkValue(expr), nullptr, what);
  if (constant == nullptr) return {};
  if (constant->is<Constant>()) return {constant};
  std::vector<const Node*> items;
  for (const Node* item : constant->operands) items.push_back(checker_.constantOf(item));
  return items;
}

std::optional<std::vector<std::string>> StepChecker::columnsMeantBy(const std::string& name, const ast::Expr& expr,
                                                                    Type row) {
  const Binding* bound = Checker::lookUp(checker_.frame_.scope, name);
  Variable* const* variable = bound == nullptr ? nullptr : std::get_if<Variable*>(bound);
  const bool holdsText =
      variable != nullptr && (*variable)->type->contains(Kind::String) && !(*variable)->type->is(Kind::Record);
  if (!row->fieldIndex(name)) {
    if (holdsText) return std::nullopt;
    return checker_.aliases_.contains(name) ? checker_.resolveType(expr)->names : std::vector{name};
  }
  if (!holdsText || (*variable)->storage == Storage::Global) return std::vector{name};
  // A function that is given the name of a column must not take another that happens to be named as its parameter.
  if (const auto* text = constantIn<std::string>(checker_.constantOf(make_.read(*variable)));
      text != nullptr && *text == name)
    return std::vector{name};
  refuse(expr.span, code(name) + " is both a column and a variable",
         "write " + code("row." + name) + " for the column, or rename the variable");
  return std::vector<std::string>{};
}

std::vector<std::string> StepChecker::columnNamesIn(const ast::Expr& expr, Type row) {
  if (const auto* field = std::get_if<ast::Field>(&expr.node); field != nullptr && field->object->span.text() == "row")
    return {field->name.text};
  if (const auto* name = std::get_if<ast::Name>(&expr.node)) {
    if (auto named = columnsMeantBy(name->text, expr, row)) return std::move(*named);
  } else if (!std::holds_alternative<ast::Literal>(expr.node)) {
    const auto* unary = std::get_if<ast::Unary>(&expr.node);
    refuse(expr.span, "expected the name of a column",
           unary != nullptr && unary->op == ast::UnaryOp::Negate ? "to sort the other way, add `ascending=false`"
                                                                 : "to compute a column, name it: `derive(name=…)`");
    return {};
  }
  std::vector<std::string> found;
  for (const Node* constant : checkConstants(expr, "the name of a column")) {
    if (const auto* text = constantIn<std::string>(constant)) {
      found.push_back(*text);
    } else {
      refuse(expr.span, "expected the name of a column");
    }
  }
  return found;
}

ColumnList StepChecker::checkColumns(const ast::Expr& expr, Type row) {
  ColumnList columns;
  const auto add = [&](const std::vector<std::string>& listed, Span span) {
    for (const std::string& name : listed) {
      const std::optional<std::size_t> column = row->fieldIndex(name);
      if (!column) {
        Diagnostic& error =
            checker_.report(span, "no column " + code(name) + " in " + code(row)).suggest(name, row->names);
        if (types::hasOpenColumns(row)) error.hint(kOpenColumnsHint);
      } else if (std::ranges::contains(columns, *column)) {
        refuse(span, "the column " + code(name) + " is listed twice");
      } else {
        columns.push_back(*column);
      }
    }
  };
  const std::vector<const ast::Expr*> items = itemsIn(expr);
  const auto* tuple = std::get_if<ast::Tuple>(&expr.node);
  if (tuple != nullptr && std::ranges::contains(tuple->items, ast::Argument::Form::Typed, &ast::Argument::form)) {
    add(checker_.resolveType(expr)->names, expr.span);
    return columns;
  }
  for (const ast::Expr* item : items) add(columnNamesIn(*item, row), item->span);
  return columns;
}

ColumnList StepChecker::columnsOption(std::string_view parameter, ColumnList otherwise) {
  return given(parameter) == nullptr ? std::move(otherwise) : checkColumns(*given(parameter), input_->row);
}

ColumnList StepChecker::checkAllColumns() {
  ColumnList columns;
  for (const ast::Argument& argument : arguments_->all()) {
    if (argument.form != ast::Argument::Form::Positional) {
      refuse(argument.span, code(arguments_->step()) + " takes the names of columns");
      continue;
    }
    for (const std::size_t column : checkColumns(*argument.value, input_->row)) {
      if (!std::ranges::contains(columns, column)) columns.push_back(column);
    }
  }
  return columns;
}

bool StepChecker::requireFixed(Type row, const std::string& what) {
  if (!types::hasOpenColumns(row)) return true;
  refuse(make_.span(), what + " cannot have open columns", kOpenColumnsHint);
  return false;
}

bool StepChecker::requireKeys(Type row, const ColumnList& columns, Span span) {
  const Type key = types::project(row, columns);
  if (!types::isOrdered(key))
    refuse(span, "cannot group by " + code(key), "a set or a dict cannot be a key; use a sorted list");
  return types::isOrdered(key) && requireFixed(key, "a key");
}

std::vector<plan::SortColumn> StepChecker::checkSortColumns(const ast::Expr* sort, Type row) {
  const ast::Expr* ascending = given("ascending");
  if (sort == nullptr) {
    if (ascending != nullptr)
      refuse(ascending->span, "`ascending=` needs `sort=`", "groups always come in ascending order");
    return {};
  }
  std::vector<plan::SortColumn> columns;
  for (const std::size_t column : checkColumns(*sort, row)) {
    if (checker_.requireOrdered(row->parts[column], sort->span)) columns.push_back({.column = column});
  }
  if (ascending == nullptr || hasFailed()) return columns;
  if (const auto* name = std::get_if<ast::Name>(&ascending->node); name != nullptr && row->fieldIndex(name->text)) {
    refuse(ascending->span, "expected `ascending=`, but this is a column",
           "to sort by several columns, list them: `[a, b]`");
    return columns;
  }

  std::vector<const Node*> directions;
  for (const ast::Expr* item : itemsIn(*ascending)) directions.append_range(checkConstants(*item, "`ascending=`"));
  if (hasFailed()) return columns;
  if (directions.size() == 1 && itemsIn(*ascending).front() == ascending)
    directions.resize(columns.size(), directions.front());
  const auto isBool = [](const Node* each) { return each->type->is(Kind::Bool); };
  if (directions.size() != columns.size() || !std::ranges::all_of(directions, isBool)) {
    refuse(ascending->span,
           std::format("`ascending=` needs one `bool`, or one for each of the {} sort columns", columns.size()));
    return columns;
  }
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i].descending = directions[i]->equals({false});
  return columns;
}

Node* StepChecker::checkColumnValue(const ast::Expr& expr) {
  if (!std::holds_alternative<ast::Lambda>(expr.node)) return checker_.checkValue(expr);
  return checker_.refuse(expr.span, "a step takes an expression over columns, not a lambda",
                         "write it like `filter(age >= 18)`");
}

Node* StepChecker::checkColumnExpression(const ast::Expr& expr, Variable* row) {
  return checker_.asColumnExpression(checkColumnValue(expr), row);
}

Node* StepChecker::checkNewColumn(const ast::Argument& argument) {
  if (argument.form != ast::Argument::Form::Named) {
    return checker_.refuse(argument.span, "a new column needs a name and a value",
                           "write it like `total=price * units`");
  }
  return checkColumnValue(*argument.value);
}

}  // namespace millrace::check
