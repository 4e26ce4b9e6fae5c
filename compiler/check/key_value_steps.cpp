// Steps between columns and text such as `k1:1,k2:3`.

#include <algorithm>

#include "compiler/check/loops.h"
#include "compiler/check/step_checker.h"

namespace millrace::check {

using namespace tree;
using plan::Table;

std::pair<const Node*, const Node*> StepChecker::checkDelimiters() {
  const Node* keyDelimiter = share(option("kv_delim", make_.string(":")));
  const Node* itemDelimiter = share(option("item_delim", make_.string(",")));
  step_.setup.push_back(callLibrary("_require_delimiters", {make_.clone(keyDelimiter), make_.clone(itemDelimiter)}));
  return {keyDelimiter, itemDelimiter};
}

/// A list of (column, key), each once.
Node* StepChecker::findKeys(const ColumnList& columns, const Node* keyDelimiter, const Node* itemDelimiter) {
  const Type input = input_->row;
  // The fold is quickest with a key of one string.
  const bool isOne = columns.size() == 1;
  Table* keys = addMap(input_, "extract_kv", [&](Variable* row) {
    Nodes loops;
    for (const std::size_t column : columns) {
      Node* pairs = callLibrary(
          "_kv_pairs", {make_.field(make_.read(row), column), make_.clone(keyDelimiter), make_.clone(itemDelimiter)});
      Variable* pair = make_.variable("", itemsOf(pairs->type));
      NewRow made;
      if (!isOne) made.add("column", make_.string(input->names[column]));
      loops.push_back(loopOver(make_, pairs, pair, made.add("key", make_.field(make_.read(pair), 0)).emit(make_)));
    }
    return make_.block(std::move(loops));
  });
  return gather(
      addAggregate(keys, columnsBut(keys->row), [](Aggregation&, NewRow&) {}),
      types::list(types::tuple({types::string(), types::string()})), [&](Variable* row) {
        Nodes fields = make_.fields(row);
        return make_.tuple({isOne ? make_.string(input->names[columns.front()]) : fields.front(), fields.back()});
      });
}

Table* StepChecker::extractKv() {
  if (!arguments_->expect({"columns", "kv_delim", "item_delim", "dtype", "fill_value", "keys"}, 0)) return nullptr;
  const Type input = input_->row;
  ColumnList texts = columnsBut(input);
  std::erase_if(texts, [&](std::size_t column) { return !types::present(input->parts[column])->is(Kind::String); });
  const ColumnList columns = columnsOption("columns", texts);
  const auto [keyDelimiter, itemDelimiter] = checkDelimiters();
  const Type type = given("dtype") == nullptr ? types::real() : types::present(checker_.resolveType(*given("dtype")));
  const std::optional<std::vector<std::string>> listed = checkKeys();
  if (hasFailed()) return nullptr;
  if (!type->isScalar() && !type->is(Kind::String))
    return refuse(spanOf("dtype"), "a value cannot be read as " + code(type));
  if (columns.empty()) return refuse(spanOf("columns"), "`extract_kv` needs a column");
  std::vector<std::string> closed;
  Nodes listedKeys;
  for (const std::size_t column : columns) {
    if (!types::present(input->parts[column])->is(Kind::String)) {
      return refuse(spanOf("columns"), "the column " + code(input->names[column]) + " must be `string`, but it is " +
                                           code(input->parts[column]));
    }
    for (const std::string& key : listed.value_or(std::vector<std::string>{})) {
      closed.push_back(input->names[column] + "_" + key);
      listedKeys.push_back(make_.tuple({make_.string(input->names[column]), make_.string(key)}));
    }
  }

  Variable* keys = addGlobal(
      listed ? make_.node(MakeContainer{}, types::list(types::tuple({types::string(), types::string()})), listedKeys)
             : callLibrary("_in_order_of_names", {findKeys(columns, keyDelimiter, itemDelimiter)}));
  const std::string field = addOpenColumns(callLibrary("_names_of_keys", {make_.read(keys)}), type);
  Function* parse = make_.function("parse", {make_.variable("text", types::string())});
  parse->body = parseText(make_.read(parse->parameters.front()), type);
  parse->result = parse->body->type;
  const Argument parser{.span = make_.span(), .callable = Callable{.target = parse}};
  std::vector<Variable*> numbers;
  for (const std::size_t column : columns)
    numbers.push_back(
        addGlobal(callLibrary("_numbers_of_keys", {make_.read(keys), make_.string(input->names[column])})));

  Table* wide = addMap(input_, "extract_kv", [&](Variable* row) {
    Nodes statements;
    Variable* cells = addLocal(make_.zero(types::list(types::tuple({types::integer(), type}))), statements);
    for (const auto [column, numbering] : std::views::zip(columns, numbers)) {
      statements.push_back(make_.whenPresent(make_.field(make_.read(row), column), [&](Node* text) {
        std::vector<Argument> arguments;
        for (Node* value : {make_.read(cells), text, make_.clone(keyDelimiter), make_.clone(itemDelimiter),
                            make_.read(numbering), make_.string(types::spell(type))}) {
          arguments.push_back({.value = value, .span = make_.span()});
        }
        arguments.push_back(parser);
        return checker_.tryOverloads(checker_.library_.functions("_extract_cells"), arguments, make_.span());
      }));
    }
    statements.push_back(callLibrary("_order_cells", {make_.read(cells)}));
    statements.push_back(
        NewRow().copy(make_, row, columnsBut(input, {columns})).add(field, make_.read(cells)).emit(make_));
    return make_.block(std::move(statements));
  });
  return listed ? closeColumns(wide, {{field, closed}}) : wide;
}

Table* StepChecker::toKv() {
  if (!arguments_->expect({"columns", "kv_delim", "item_delim", "kv_name"}, 0)) return nullptr;
  const Type input = input_->row;
  ColumnList all = columnsBut(input);
  if (types::hasOpenColumns(input))
    std::erase_if(all, [&](std::size_t column) { return !types::isOpen(input->names[column]); });
  const ColumnList columns = columnsOption("columns", all);
  const auto [keyDelimiter, itemDelimiter] = checkDelimiters();
  const auto name = constantOption<std::string>("kv_name", make_.string("kv"));
  if (hasFailed()) return nullptr;
  for (const std::size_t column : columns) {
    const std::string& field = input->names[column];
    Node* keys = types::isOpen(field) ? make_.read(checker_.plan_.open.at(field).names) : listOfStrings({field});
    step_.setup.push_back(
        callLibrary("_require_plain_keys", {keys, make_.clone(keyDelimiter), make_.clone(itemDelimiter)}));
  }

  return addMap(input_, "to_kv", [&](Variable* row) {
    Nodes statements;
    Variable* text = addLocal(make_.string(""), statements);
    for (const std::size_t column : columns) {
      statements.push_back(forEachCell(row, column, false, [&](Node* key, Node* value) {
        return callLibrary("_append_pair",
                           {make_.read(text), key, value, make_.clone(keyDelimiter), make_.clone(itemDelimiter)});
      }));
    }
    statements.push_back(
        NewRow().copy(make_, row, columnsBut(input, {columns})).add(name, make_.read(text)).emit(make_));
    return make_.block(std::move(statements));
  });
}

}  // namespace millrace::check
