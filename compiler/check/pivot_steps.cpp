// Steps between long tables and wide ones.

#include <algorithm>
#include <charconv>
#include <format>

#include "compiler/check/aggregation.h"
#include "compiler/check/step_checker.h"
#include "compiler/tree/inspect.h"

namespace millrace::check {

using namespace tree;
using plan::Table;

namespace {

ColumnList concatenated(ColumnList first, const ColumnList& second) {
  first.append_range(second);
  return first;
}

ColumnList between(std::size_t begin, std::size_t end) {
  return std::ranges::to<ColumnList>(std::views::iota(begin, end));
}

}  // namespace

std::vector<StepChecker::AggregateName> StepChecker::checkAggregateNames() {
  if (given("aggfunc") == nullptr) return {{.function = "mean", .label = "mean", .span = make_.span()}};
  std::vector<AggregateName> found;
  const auto addText = [&](const std::string& text, Span span) {
    const std::size_t open = std::min(text.find('('), text.size());
    AggregateName& name = found.emplace_back(text.substr(0, open), std::nullopt, text.substr(0, open), span);
    if (open == text.size()) return;
    std::string number = text.substr(open + 1, text.size() - open - 2);
    const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), name.parameter.emplace());
    if (!text.ends_with(')') || error != std::errc() || *end != '\0')
      refuse(span, "expected a name with one number, such as \"quantile(0.2)\"");
    std::ranges::replace(number, '.', '_');
    name.label += "_" + number;
  };
  const auto add = [&](const ast::Expr& item) {
    const auto* name = std::get_if<ast::Name>(&item.node);
    if (name != nullptr && Checker::lookUp(checker_.frame_.scope, name->text) == nullptr) {
      addText(name->text, item.span);
      return;
    }
    for (const Node* constant : checkConstants(item, "`aggfunc`")) {
      const auto* text = constantIn<std::string>(constant);
      addText(text != nullptr ? *text : std::string(item.span.text()), item.span);
    }
  };
  if (const auto* list = std::get_if<ast::List>(&given("aggfunc")->node)) {
    for (const ast::ExprPtr& item : list->items) add(*item);
  } else {
    add(*given("aggfunc"));
  }
  return found;
}

// A column that is left out for its type has been used: if that type was a guess, it must be checked like any other.
Table* StepChecker::glanceAt(Table* input, const ColumnList& columns) {
  if (columns.empty()) return input;
  return addProjection(input, "", [&](Variable* row, NewRow& made) {
    made.copy(make_, row).statements = NewRow().copy(make_, row, columns).fields;
  });
}

Table* StepChecker::pivotTable() {
  if (!arguments_->expect({"rows", "values", "columns", "aggfunc", "fill_value", "keys"}, 0)) return nullptr;
  const Type row = input_->row;
  const ColumnList rows = columnsOption("rows");
  const ColumnList keys = columnsOption("columns");
  ColumnList numbers = columnsBut(row, {rows, keys});
  std::erase_if(numbers, [&](std::size_t column) { return !types::present(row->parts[column])->isNumeric(); });
  const ColumnList values = columnsOption("values", numbers);
  const std::vector<AggregateName> aggregates = checkAggregateNames();
  // Here, where the names of columns are not in scope.
  fillValue();
  if (given("values") == nullptr) requireFixed(row, "the input of a `pivot_table` without `values=`");
  if (hasFailed()) return nullptr;
  if (values.empty() || aggregates.empty())
    return refuse(make_.span(), "there are no values to aggregate", "name their columns with `values=`");
  if (keys.empty() && given("keys") != nullptr) return refuse(spanOf("keys"), "`keys=` needs `columns=`");

  std::vector<std::string> suffixes;
  Table* input = given("values") != nullptr ? input_ : glanceAt(input_, columnsBut(row, {rows, keys, values}));
  Table* cells = addAggregate(input, concatenated(rows, keys), [&](Aggregation& aggregation, NewRow& made) {
    for (const auto& [function, parameter, label, span] : aggregates) {
      for (const std::size_t column : values) {
        Nodes arguments{make_.at(span).field(make_.read(aggregation.row()), column)};
        if (parameter) arguments.push_back(make_.real(*parameter));
        Node* value = aggregation.apply(function, std::move(arguments), span);
        if (keys.empty() && fillValue() != nullptr)
          value = checker_.operate(ast::BinaryOp::Coalesce, value, fillValue(), make_.span());
        made.add(row->names[column] + "_" + label, value);
        suffixes.push_back("_" + made.names.back());
      }
    }
  });
  return keys.empty() ? cells : spread(cells, rows.size(), keys.size(), suffixes);
}

Table* StepChecker::pivot() {
  if (!arguments_->expect({"rows", "columns", "values", "keys"}, 2)) return nullptr;
  const ColumnList rows = columnsOption("rows");
  const ColumnList keys = columnsOption("columns");
  const ColumnList values = columnsOption("values", columnsBut(input_->row, {rows, keys}));
  if (hasFailed() || !requireFixed(types::project(input_->row, values), "the values of `pivot`")) return nullptr;
  if (keys.empty() || values.empty())
    return refuse(make_.span(), "`pivot` needs a column in `columns=` and one in `values=`");

  std::vector<std::string> suffixes;
  for (const std::size_t column : values)
    suffixes.push_back(values.size() == 1 ? "" : "_" + input_->row->names[column]);
  Table* cells = addReduce(input_, {.group = concatenated(rows, keys)}, "pivot", [&](Variable* key, Variable* group) {
    NewRow made;
    made.copy(make_, key);
    for (const std::size_t column : values) {
      made.add("(" + input_->row->names[column] + ")",
               make_.field(make_.node(Item{}, input_->row, {make_.read(group), make_.integer(0)}), column));
    }
    Node* size = make_.size(make_.read(group));
    return make_.block({callLibrary("_require_one_row", {size}), made.emit(make_)});
  });
  return spread(cells, rows.size(), keys.size(), suffixes);
}

Node* StepChecker::labelsOfListed(const std::vector<std::string>& keys, Type type) {
  Node* labels = listOfStrings(keys);
  if (!type->isScalar()) return labels;
  for (Node*& label : labels->operands) {
    if (label->equals({"null"})) continue;
    label =
        callLibrary("_label_of_key", {parseText(make_.clone(label), type), label, make_.string(types::spell(type))});
  }
  return labels;
}

// `cells` has the columns of a row, then those of a key, and then a value for each suffix. One pass over it finds the
// keys, unless they are listed, and another gathers each row's cells.
Table* StepChecker::spread(Table* cells, std::size_t rowCount, std::size_t keyCount,
                           const std::vector<std::string>& suffixes) {
  const std::optional<std::vector<std::string>> listed = checkKeys();
  if (cells == nullptr || hasFailed()) return nullptr;
  const auto labelOf = [&](Variable* row, std::size_t first) {
    Nodes parts;
    for (const std::size_t column : between(first, first + keyCount)) {
      if (!parts.empty()) parts.push_back(make_.string("_"));
      parts.push_back(make_.field(make_.read(row), column));
    }
    const bool isText = parts.size() == 1 && types::present(parts.front()->type)->is(Kind::String);
    return isText ? checker_.coalesce(parts.front(), make_.string("null"), make_.span())
                  : checker_.concatenate(parts, make_.span());
  };
  const auto findLabels = [&] {
    Table* keys = addAggregate(cells, between(rowCount, rowCount + keyCount), [](Aggregation&, NewRow&) {});
    return gather(keys, types::list(types::string()), [&](Variable* key) { return labelOf(key, 0); });
  };
  Variable* labels = addGlobal(callLibrary(
      "_column_names",
      {listed ? labelsOfListed(*listed, keyCount == 1 ? types::present(cells->row->parts[rowCount]) : types::string())
              : findLabels()}));

  std::vector<std::string> fields;
  std::map<std::string, std::vector<std::string>> closed;
  for (const std::string& suffix : suffixes) {
    const Type type = filledType(types::present(cells->row->parts[rowCount + keyCount + fields.size()]));
    if (hasFailed()) return nullptr;
    fields.push_back(addOpenColumns(callLibrary("_with_suffix", {make_.read(labels), make_.string(suffix)}), type));
    std::vector<std::string>& known = closed[fields.back()];
    for (const std::string& label : listed.value_or(std::vector<std::string>{})) known.push_back(label + suffix);
  }

  Table* wide = addReduce(cells, {.group = between(0, rowCount)}, "spread", [&](Variable* key, Variable* group) {
    Variable* row = make_.variable("row", cells->row);
    Variable* number = make_.variable("", types::integer());
    Nodes statements;
    Nodes additions{make_.let(number, callLibrary("_dict_find", {make_.read(labels), labelOf(row, rowCount)}))};
    Nodes after;
    NewRow made;
    made.copy(make_, key);
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const Type type = checker_.plan_.open.at(fields[i]).type;
      Variable* list = addLocal(make_.zero(types::list(types::tuple({types::integer(), type}))), statements);
      additions.push_back(make_.whenPresent(make_.field(make_.read(row), rowCount + keyCount + i), [&](Node* value) {
        return callLibrary("_add_cell",
                           {make_.read(list), make_.read(number), checker_.require(value, type, "a cell")});
      }));
      if (listed) after.push_back(callLibrary("_order_distinct_cells", {make_.read(list)}));
      made.add(fields[i], make_.read(list));
    }
    statements.push_back(make_.statement(For{row}, {make_.read(group), make_.block(std::move(additions))}));
    statements.append_range(after);
    statements.push_back(made.emit(make_));
    return make_.block(std::move(statements));
  });
  return listed ? closeColumns(wide, closed) : wide;
}

Table* StepChecker::melt() {
  if (!arguments_->expect({"id_vars", "value_vars", "var_name", "value_name"}, 0)) return nullptr;
  const Type input = input_->row;
  const ColumnList ids = columnsOption("id_vars");
  const ColumnList values = columnsOption("value_vars", columnsBut(input, {ids}));
  const auto nameColumn = constantOption<std::string>("var_name", make_.string("variable"));
  const auto valueColumn = constantOption<std::string>("value_name", make_.string("value"));
  if (hasFailed()) return nullptr;
  if (values.empty()) return refuse(make_.span(), "there are no columns to melt");
  Type type = types::never();
  for (const std::size_t column : values) {
    const std::string& name = input->names[column];
    const Type each = types::isOpen(name) ? checker_.plan_.open.at(name).columnType() : input->parts[column];
    const Type common = commonType(type, each);
    if (common == nullptr) {
      return refuse(make_.span(),
                    std::format("the columns to melt must be of one type, but {} is {} and those before it {}",
                                types::isOpen(name) ? "an open one" : code(name), code(each), code(type)),
                    "list the others in `id_vars=`, or choose with `value_vars=`");
    }
    type = common;
  }
  return addMap(input_, "melt", [&](Variable* row) {
    Nodes statements;
    for (const std::size_t column : values) {
      statements.push_back(forEachCell(row, column, true, [&](Node* name, Node* value) {
        return NewRow()
            .copy(make_, row, ids)
            .add(nameColumn, name)
            .add(valueColumn, checker_.require(value, type, "a value"))
            .emit(make_);
      }));
    }
    return make_.block(std::move(statements));
  });
}

}  // namespace millrace::check
