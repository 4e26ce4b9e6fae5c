// Steps that read files. Their options are ordinary values, handed to the runtime as the script runs.

#include <algorithm>
#include <ranges>
#include "compiler/check/checker.h"
#include "compiler/check/json.h"
#include "compiler/check/step_arguments.h"
#include "compiler/tree/shapes.h"
#include "runtime/columns/read_options.h"

namespace millrace::check {

using namespace tree;

namespace {

std::vector<std::string> parametersOf(bool isLines) {
  std::vector<std::string> names{"source", isLines ? "missing_ok" : "columns"};
  for (const rt::OptionInfo& option : rt::kReadOptions) {
    if ((option.isForLines || !isLines) && !std::ranges::contains(names, option.name)) names.emplace_back(option.name);
  }
  return names;
}

bool hasError(const ReadArguments& read) {
  return std::ranges::any_of(std::views::values(read.options), &Node::isError);
}

}  // namespace

Node* Checker::checkStringList(const ast::Expr& expr, const std::string& what) {
  const Type list = types::list(types::string());
  Node* value = checkValue(expr);
  if (types::present(value->type)->is(Kind::List)) return require(value, list, what);
  Node* item = require(value, types::string(), what);
  return item->isError() ? item : at(expr.span).node(MakeContainer{}, list, {item});
}

ReadArguments Checker::checkReadArguments(const StepArguments& arguments) {
  using Option = rt::OptionInfo::Kind;
  ReadArguments read{.span = arguments.span(),
                     .options = {{"source", checkStringList(*arguments["source"], "the source")}}};
  for (const auto& [name, kind, isForLines] : rt::kReadOptions) {
    const ast::Expr* given = arguments[name];
    if (given == nullptr) continue;
    const Type scalar = kind == Option::Flag ? types::boolean() : types::integer();
    read.options[std::string(name)] =
        kind == Option::Texts
            ? checkStringList(*given, code(name))
            : require(checkValue(*given), kind == Option::Text ? types::string() : scalar, code(name));
  }
  return read;
}

Type Checker::addFileColumn(Type row, const ReadArguments& read) {
  const auto given = read.options.find("file_column");
  if (given == read.options.end() || given->second->isError() || !row->is(Kind::Record)) return row;
  const Node* constant = constantOf(given->second);
  if (constant == nullptr || !constant->is<Constant>() || constant->equals({""}))
    return refuse(given->second->span, "`file_column` must be a constant name, since it decides the columns")->type;
  const auto& name = std::get<std::string>(constant->as<Constant>()->value);
  if (row->fieldIndex(name))
    return refuse(given->second->span, "there is a column " + code(name) + " already",
                  "give `file_column` another name")
        ->type;
  TypeInfo longer = *row;
  longer.parts.push_back(types::string());
  longer.names.push_back(name);
  return types::intern(std::move(longer));
}

plan::Table* Checker::addFiles(plan::ReadFiles step, Type row, const ReadArguments& read) {
  const Make make = at(read.span);
  step.source = read.options.at("source")->span.text();
  step.options = read.options;
  plan::Table* table =
      addTable(std::move(step), nullptr, requireModest(addFileColumn(row, read), read.span), read.span);
  if (table == nullptr || hasError(read)) return nullptr;
  frame_.step->setup.push_back(make.give(table->id, read.options));
  frame_.step->setup.push_back(make.primitive(
      "rt_declare_read", types::unit(), {make.integer(table->id), make.node(IsRescanned{table}, types::boolean())}));
  return table;
}

Type Checker::checkFileColumns(const ast::Expr& columns) {
  const Type row = resolveType(columns);
  if (row->is(Kind::Error)) return row;
  if (!row->is(Kind::Record) || row->names.empty()) {
    return refuse(columns.span, "`columns` needs the names and types of the columns",
                  "write them like `columns=(name: string, age: int?)`")
        ->type;
  }
  for (const Type column : row->parts) {
    if (!canParseJson(column)) report(columns.span, "a column of a file cannot be read as " + code(column));
  }
  return row;
}

plan::Table* Checker::stepRead(plan::Table* /*input*/, StepArguments& arguments) {
  if (!arguments.expect(parametersOf(false), 1)) return nullptr;
  const ReadArguments read = checkReadArguments(arguments);
  ColumnFinder::Columns columns{.row = types::error()};
  if (const ast::Expr* declared = arguments["columns"]) {
    columns.row = checkFileColumns(*declared);
  } else if (!isCheckingUnused_ && !hasError(read)) {
    columns = finder_.find(read);
  }
  plan::Table* table = addFiles({.isGuessed = columns.guess.has_value()}, columns.row, read);
  if (table == nullptr || arguments["columns"] != nullptr) return table;
  const Make make = at(read.span);
  frame_.step->setup.push_back(
      columns.guess ? finder_.declare(*table, *columns.guess)
                    : make.primitive("rt_expect_written", types::unit(),
                                     {make.integer(table->id), make.string(rt::pack(types::shapeOf(columns.row)))}));
  return table;
}

plan::Table* Checker::stepReadLines(plan::Table* /*input*/, StepArguments& arguments) {
  if (!arguments.expect(parametersOf(true), 1)) return nullptr;
  ReadArguments read = checkReadArguments(arguments);
  read.options["lines"] = at(read.span).boolean(true);
  return addFiles({}, types::of(Kind::Record, {types::string()}, {"line"}), read);
}

}  // namespace millrace::check
