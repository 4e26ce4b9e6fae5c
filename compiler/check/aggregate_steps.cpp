// Steps that make one row of each group.

#include <algorithm>

#include "compiler/check/aggregation.h"
#include "compiler/check/step_checker.h"

namespace millrace::check {

using namespace tree;
using plan::Table;

Table* StepChecker::addAggregate(Table* input, const ColumnList& group,
                                 const std::function<void(Aggregation&, NewRow&)>& build) {
  return addReduce(input, {.group = group, .isTotal = group.empty()}, "aggregate", [&](Variable* key, Variable* rows) {
    Aggregation aggregation(checker_, key, rows, group, make_.span());
    const InnerScope columns(checker_.frame_, aggregation.row());
    checker_.bind({.text = "row"}, aggregation.row());
    checker_.frame_.aggregation = &aggregation;
    NewRow made;
    build(aggregation, made.copy(make_, key));
    for (Node*& field : made.fields) field = aggregation.finish(field);
    return made.emit(make_);
  });
}

Table* StepChecker::aggregate() {
  ColumnList group;
  bool hasGroup = false;
  std::vector<const ast::Argument*> results;
  for (const ast::Argument& argument : arguments_->all()) {
    if (argument.label.text != "group" || std::exchange(hasGroup, true)) {
      results.push_back(&argument);
    } else {
      group = checkColumns(*argument.value, input_->row);
    }
  }
  if (group.empty() && results.empty() && !hasFailed()) {
    return refuse(make_.span(), "`aggregate` needs something to compute",
                  "write it like `aggregate(group=city, n=count())`");
  }
  return addAggregate(input_, group, [&](Aggregation& /*aggregation*/, NewRow& made) {
    for (const ast::Argument* result : results) {
      made.add(result->label.text, result->form == ast::Argument::Form::Named
                                       ? checkNewColumn(*result)
                                       : checker_.refuse(result->span, "a result needs a name",
                                                         "write it like `aggregate(group=city, n=count())`"));
    }
  });
}

Table* StepChecker::distinct() {
  const bool isOneList = arguments_->all().size() <= 1;
  if (isOneList && !arguments_->expect({"columns"}, 0)) return nullptr;
  const ColumnList group = isOneList ? columnsOption("columns", columnsBut(input_->row)) : checkAllColumns();
  requireFixed(input_->row, "the input of `distinct`");
  return keepOnePerKey(input_, group, false);
}

// A fold keeps each key's row with its first position, and a sort puts those back in input order.
Table* StepChecker::keepOnePerKey(Table* input, const ColumnList& group, bool keepsLast) {
  Table* placed = appendColumn(input, "(position)",
                               [&](Variable*) { return make_.primitive("rt_next_position", types::integer(), {}); });
  Table* firsts = addReduce(placed, {.group = group}, "distinct", [&](Variable* key, Variable* rows) {
    const Type row = rows->type->item();
    NewRow made;
    for (std::size_t column = 0; column < row->parts.size(); ++column) {
      const auto inKey = std::ranges::find(group, column);
      // A key's -0.0 is 0.0, which a row's is not.
      const bool isInKey = inKey != group.end() && !row->parts[column]->contains(Kind::Float);
      made.add(row->names[column],
               isInKey ? make_.field(make_.read(key), static_cast<std::size_t>(inKey - group.begin()))
                       : make_.field(make_.node(Item{}, row,
                                                {make_.read(rows),
                                                 make_.integer(keepsLast && column + 1 < row->parts.size() ? -1 : 0)}),
                                     column));
    }
    return made.emit(make_);
  });
  if (firsts == nullptr) return nullptr;
  return dropLastColumn(addTable(plan::Sort{{{.column = input->row->parts.size()}}}, firsts, firsts->row));
}

}  // namespace millrace::check
