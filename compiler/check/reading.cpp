// Steps that read files. Their options are ordinary values, handed to the runtime as the script runs.

#include <algorithm>
#include <ranges>

#include "compiler/check/json.h"
#include "compiler/check/step_checker.h"
#include "compiler/tree/shapes.h"
#include "runtime/columns/read_options.h"

namespace millrace::check {

using namespace tree;
using plan::Table;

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

Node* StepChecker::checkStringList(std::string_view parameter, const std::string& what) {
  const Type list = types::list(types::string());
  Node* value = checker_.checkValue(*given(parameter));
  if (types::present(value->type)->is(Kind::List)) return checker_.require(value, list, what);
  Node* item = checker_.require(value, types::string(), what);
  return item->isError() ? item : make_.at(spanOf(parameter)).node(MakeContainer{}, list, {item});
}

ReadArguments StepChecker::checkReadArguments() {
  using Option = rt::OptionInfo::Kind;
  ReadArguments read{.span = make_.span(), .options = {{"source", checkStringList("source", "the source")}}};
  for (const auto& [name, kind, isForLines] : rt::kReadOptions) {
    if (given(name) == nullptr) continue;
    const Type scalar = kind == Option::Flag ? types::boolean() : types::integer();
    read.options[std::string(name)] =
        kind == Option::Texts ? checkStringList(name, code(name))
                              : checker_.require(checker_.checkValue(*given(name)),
                                                 kind == Option::Text ? types::string() : scalar, code(name));
  }
  return read;
}

Type StepChecker::addFileColumn(Type row, const ReadArguments& read) {
  const auto column = read.options.find("file_column");
  if (column == read.options.end() || column->second->isError() || !row->is(Kind::Record)) return row;
  const auto* name = constantIn<std::string>(checker_.constantOf(column->second));
  const Span span = column->second->span;
  if (name == nullptr || name->empty())
    return checker_.refuse(span, "`file_column` must be a constant name, since it decides the columns")->type;
  if (row->fieldIndex(*name))
    return checker_.refuse(span, "there is a column " + code(*name) + " already", "give `file_column` another name")
        ->type;
  TypeInfo longer = *row;
  longer.parts.push_back(types::string());
  longer.names.push_back(*name);
  return types::intern(std::move(longer));
}

Table* StepChecker::addFiles(plan::ReadFiles step, Type row, const ReadArguments& read) {
  step.source = read.options.at("source")->span.text();
  step.options = read.options;
  row = checker_.requireModest(addFileColumn(row, read), read.span);
  Table* files = checker_.addTable(std::move(step), nullptr, row, read.span);
  if (files == nullptr || hasError(read)) return nullptr;
  step_.setup.push_back(make_.give(files->id, read.options));
  runNow("rt_declare_read", {make_.integer(files->id), make_.node(IsRescanned{files}, types::boolean())});
  return files;
}

Type StepChecker::checkFileColumns(const ast::Expr& columns) {
  const Type row = checker_.resolveType(columns);
  if (row->is(Kind::Error)) return row;
  if (!row->is(Kind::Record) || row->names.empty()) {
    refuse(columns.span, "`columns` needs the names and types of the columns",
           "write them like `columns=(name: string, age: int?)`");
    return types::error();
  }
  for (const Type column : row->parts) {
    if (!canParseJson(column)) refuse(columns.span, "a column of a file cannot be read as " + code(column));
  }
  return row;
}

Table* StepChecker::read() {
  if (!arguments_->expect(parametersOf(false), 1)) return nullptr;
  const ReadArguments arguments = checkReadArguments();
  if (const ast::Expr* declared = given("columns")) return addFiles({}, checkFileColumns(*declared), arguments);
  ColumnFinder::Columns columns{.row = types::error()};
  if (!checker_.isCheckingUnused_ && !hasError(arguments)) columns = checker_.finder_.find(arguments);
  Table* files = addFiles({.isGuessed = columns.guess.has_value()}, columns.row, arguments);
  if (files == nullptr) return nullptr;
  if (columns.guess) {
    step_.setup.push_back(checker_.finder_.declare(*files, *columns.guess));
  } else {
    runNow("rt_expect_written", {make_.integer(files->id), make_.string(rt::pack(types::shapeOf(columns.row)))});
  }
  return files;
}

Table* StepChecker::readLines() {
  if (!arguments_->expect(parametersOf(true), 1)) return nullptr;
  ReadArguments arguments = checkReadArguments();
  arguments.options["lines"] = make_.boolean(true);
  return addFiles({}, types::of(Kind::Record, {types::string()}, {"line"}), arguments);
}

}  // namespace millrace::check
