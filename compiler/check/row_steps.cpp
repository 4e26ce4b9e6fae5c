// Steps that work on each row by itself.

#include <algorithm>

#include "compiler/check/loops.h"
#include "compiler/check/step_checker.h"
#include "compiler/tree/inspect.h"

namespace millrace::check {

using namespace tree;
using plan::Table;

Table* StepChecker::filter() {
  if (!arguments_->expect({"condition"}, 1)) return nullptr;
  Node* condition = nullptr;
  Table* kept = addMap(input_, "filter", [&](Variable* row) {
    condition = checker_.asCondition(checkColumnExpression(*given("condition"), row));
    return make_.when(condition, NewRow().copy(make_, row).emit(make_));
  });
  if (kept != nullptr) std::get<plan::Map>(kept->step).condition = condition;
  return kept;
}

Table* StepChecker::select() {
  return addProjection(input_, "select", [&](Variable* row, NewRow& made) {
    for (const ast::Argument& argument : arguments_->all()) {
      if (argument.label.text.empty()) {
        made.copy(make_, row, checkColumns(*argument.value, row->type));
      } else {
        made.add(argument.label.text, checkNewColumn(argument));
      }
    }
  });
}

// A column that may use those before it starts a step of its own. The others share one, as each step copies the row.
Table* StepChecker::derive() {
  Table* derived = input_;
  for (std::span rest = arguments_->all(); !rest.empty();) {
    std::size_t count = 1;
    for (; count < rest.size(); ++count) {
      const std::string_view text = rest[count].value->span.text();
      const auto isUsed = [&](const ast::Argument& earlier) {
        return text.contains(earlier.label.text) || earlier.label.text == rest[count].label.text;
      };
      if (text.contains("row") || std::ranges::any_of(rest.first(count), isUsed)) break;
    }
    const Temporarily here(
        make_, count == arguments_->all().size() ? make_ : make_.at(rest.front().span.through(rest[count - 1].span)));
    derived = addProjection(derived, "derive", [&](Variable* row, NewRow& made) {
      made.copy(make_, row);
      for (const ast::Argument& argument : rest.first(count)) {
        Node* value = checkNewColumn(argument);
        // A field's place in the row need not be its place among the arguments.
        made.set(argument.label.text,
                 count > 1 && leavesTrace(value) ? make_.read(make_.hold(value, made.statements)) : value);
      }
    });
    rest = rest.subspan(count);
  }
  return derived;
}

Table* StepChecker::drop() {
  const ColumnList dropped = checkAllColumns();
  return addProjection(input_, "drop",
                       [&](Variable* row, NewRow& made) { made.copy(make_, row, columnsBut(row->type, {dropped})); });
}

Table* StepChecker::rename() {
  std::map<std::size_t, std::string> renamed;
  for (const ast::Argument& argument : arguments_->all()) {
    if (argument.form != ast::Argument::Form::Named)
      return refuse(argument.span, "`rename` takes pairs of names", "write it like `rename(new=old)`");
    const ColumnList old = checkColumns(*argument.value, input_->row);
    if (hasFailed()) return nullptr;
    if (old.size() != 1) return refuse(argument.value->span, "expected the name of one column");
    if (!renamed.emplace(old.front(), argument.label.text).second) {
      return refuse(argument.value->span, "this column is renamed twice", "to copy it, use `derive`");
    }
  }
  return addProjection(input_, "rename", [&](Variable* row, NewRow& made) {
    made.copy(make_, row);
    for (const auto& [column, name] : renamed) made.names[column] = name;
  });
}

Table* StepChecker::explode() {
  if (!arguments_->expect({"col", "pos", "keep_nulls"}, 1)) return nullptr;
  const ColumnList columns = columnsOption("col");
  const auto withPosition = constantOption<bool>("pos", make_.boolean(false));
  const auto keepsNulls = constantOption<bool>("keep_nulls", make_.boolean(false));
  if (hasFailed()) return nullptr;
  if (columns.size() != 1) return refuse(spanOf("col"), "`explode` takes one column");
  const std::size_t column = columns.front();
  const Type list = types::present(input_->row->parts[column]);
  if (!list->is(Kind::List) && !list->is(Kind::Set)) {
    return refuse(spanOf("col"), "`explode` needs a list or a set, but this is " + code(list),
                  "make one with `derive`, as in `tags=tags.split(\",\")`");
  }

  return addMap(input_, "explode", [&](Variable* row) {
    const auto emitWith = [&](Node* position, Node* item) {
      NewRow made;
      made.copy(make_, row).fields[column] = keepsNulls ? make_.wrap(item) : item;
      if (withPosition) {
        const auto at = static_cast<std::ptrdiff_t>(column);
        made.fields.insert(made.fields.begin() + at, keepsNulls ? make_.wrap(position) : position);
        made.names.insert(made.names.begin() + at, row->type->names[column] + "_pos");
      }
      return made.emit(make_);
    };
    Variable* item = make_.variable("", list->item());
    Variable* count = make_.variable("", types::integer(), true);
    Node* next = checker_.operate(ast::BinaryOp::Add, make_.read(count), make_.integer(1), make_.span());
    Node* body = make_.block({emitWith(make_.read(count), make_.read(item)), make_.assign(make_.read(count), next)});
    Nodes statements{make_.let(count, make_.integer(0)),
                     loopOver(make_, make_.field(make_.read(row), column), item, body)};
    if (keepsNulls) {
      statements.push_back(
          make_.when(checker_.compare(ast::CompareOp::Equal, make_.read(count), make_.integer(0), make_.span()),
                     emitWith(make_.zero(types::optional(types::integer())), make_.zero(types::optional(item->type)))));
    }
    return make_.block(std::move(statements));
  });
}

}  // namespace millrace::check
