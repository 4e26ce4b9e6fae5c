// Finding a step by its name, and what all steps are built from.

#include <algorithm>
#include <array>

#include "compiler/check/aggregation.h"
#include "compiler/check/step_checker.h"
#include "compiler/tree/inspect.h"

namespace millrace::check {

using namespace tree;
using plan::Table;

ColumnList columnsBut(Type row, std::initializer_list<ColumnList> lists) {
  std::vector<bool> isListed(row->parts.size());
  for (const ColumnList& list : lists) {
    for (const std::size_t column : list) isListed[column] = true;
  }
  ColumnList others;
  for (std::size_t column = 0; column < isListed.size(); ++column) {
    if (!isListed[column]) others.push_back(column);
  }
  return others;
}

NewRow& NewRow::add(std::string name, Node* value) {
  names.push_back(std::move(name));
  fields.push_back(value);
  return *this;
}

void NewRow::set(const std::string& name, Node* value) {
  const auto known = std::ranges::find(names, name);
  if (known == names.end()) {
    add(name, value);
  } else {
    fields[static_cast<std::size_t>(known - names.begin())] = value;
  }
}

NewRow& NewRow::copy(const Make& make, Variable* row, const ColumnList& columns) {
  for (const std::size_t column : columns) add(row->type->names[column], make.field(make.read(row), column));
  return *this;
}

StepChecker::StepChecker(Checker& checker, Node* input, Span span)
    : checker_(checker),
      make_(checker.at(span)),
      input_(input == nullptr ? nullptr : input->as<Define>()->table),
      step_{.number = ++checker.stepCount_, .setup = input == nullptr ? Nodes{} : input->operands},
      entered_(checker.frame_.step, &step_),
      errorsBefore_(checker.diagnostics_.size()) {}

std::span<const StepChecker::Info> StepChecker::all() {
  using S = StepChecker;
  static constexpr auto kSteps = std::to_array<Info>({
      {"read", &S::read, true},
      {"read_lines", &S::readLines, true},
      {"table", &S::table, true},
      {"map", &S::map},
      {"reduce", &S::reduce},
      {"map_reduce", &S::mapReduce},
      {"filter", &S::filter},
      {"select", &S::select},
      {"derive", &S::derive},
      {"drop", &S::drop},
      {"rename", &S::rename},
      {"explode", &S::explode},
      {"aggregate", &S::aggregate},
      {"distinct", &S::distinct},
      {"sort", &S::sort},
      {"limit", &S::limit},
      {"sample", &S::sample},
      {"reshuffle", &S::reshuffle},
      {"union", &S::unite},
      {"join", &S::join},
      {"bloom_filter", &S::bloomFilter},
      {"pivot_table", &S::pivotTable},
      {"pivot", &S::pivot},
      {"melt", &S::melt},
      {"extract_kv", &S::extractKv},
      {"to_kv", &S::toKv},
      {"collect", &S::collect},
      {"to_list", &S::toList},
      {"to_set", &S::toSet},
      {"to_dict", &S::toDict},
      {"count", &S::total},
      {"write", &S::write},
      {"show", &S::show},
  });
  return kSteps;
}

bool StepChecker::isStep(std::string_view name) { return std::ranges::contains(all(), name, &Info::name); }

bool StepChecker::isSource(std::string_view name) {
  return std::ranges::any_of(all(), [&](const Info& step) { return step.isSource && step.name == name; });
}

std::vector<std::string> StepChecker::names() {
  std::vector<std::string> known;
  for (const Info& step : all()) known.emplace_back(step.name);
  return known;
}

Node* StepChecker::unknownStep(Checker& checker, const ast::Identifier& name) {
  // What pandas, PyODPS, Spark and SQL call them.
  static const std::map<std::string_view, std::string_view> kElsewhere{
      {"head", "limit(n)"},
      {"take", "limit(n)"},
      {"groupby", "aggregate(group=…)"},
      {"group_by", "aggregate(group=…)"},
      {"agg", "aggregate"},
      {"value_counts", "aggregate(group=…, n=count())"},
      {"merge", "join"},
      {"inner_join", "join"},
      {"left_join", R"(join(how="left"))"},
      {"right_join", R"(join(how="right"))"},
      {"outer_join", R"(join(how="outer"))"},
      {"sort_values", "sort"},
      {"order_by", "sort"},
      {"exclude", "drop"},
      {"apply", "map"},
      {"flat_map", "map"},
      {"assign", "derive"},
      {"with_columns", "derive"},
      {"concat", "union"},
      {"unique", "distinct"},
      {"drop_duplicates", "distinct"},
      {"where", "filter"},
      {"query", "filter"},
      {"persist", "write"},
      {"to_csv", "write"},
      {"len", "count()"},
      {"print", "show()"}};
  Diagnostic& error = checker.report(name.span, "there is no table step " + code(name.text));
  if (const auto known = kElsewhere.find(name.text); known != kElsewhere.end())
    error.hint("use " + code(known->second));
  std::vector<std::string> steps = names();
  std::erase_if(steps, isSource);
  if (error.hints.empty()) error.suggest(name.text, steps);
  std::string listed;
  for (const std::string& step : steps) listed += (listed.empty() ? "" : ", ") + code(step);
  if (error.hints.empty()) error.hint("the steps are " + listed);
  return checker.at(name.span).error();
}

Node* StepChecker::check(Checker& checker, const ast::Call& call, Node* receiver, Span span) {
  const ast::Identifier& name = call.callee;
  auto info = std::ranges::find(all(), name.text, &Info::name);
  if (info == all().end() && Aggregation::isAggregate(name.text)) info = std::ranges::find(all(), "count", &Info::name);
  if (info == all().end()) return unknownStep(checker, name);
  if (!info->isSource && (receiver == nullptr || !receiver->is<Define>())) {
    if (receiver != nullptr && receiver->isError()) return receiver;
    return checker.refuse(name.span, code(name.text) + " works on a table",
                          "start with `read`, `read_lines` or `table`; for a list, use a comprehension");
  }
  if (!checker.requireTopLevel(name.span)) return checker.at(span).error();

  const Span here = name.span.through(span);
  StepArguments arguments(call, std::span(call.arguments).subspan(info->isSource ? 0 : 1), here, checker.diagnostics_);
  StepChecker step(checker, info->isSource ? nullptr : receiver, here);
  step.arguments_ = &arguments;
  Node* result = std::visit(Overloaded{
                                [&](Table* (StepChecker::*method)()) {
                                  Table* table = (step.*method)();
                                  return table == nullptr ? nullptr : checker.define(table, span);
                                },
                                [&](Node* (StepChecker::*method)()) { return (step.*method)(); },
                            },
                            info->check);
  return result == nullptr ? checker.at(span).error() : checker.at(span).then(std::move(step.step_.setup), result);
}

Table* StepChecker::refuse(Span span, std::string message, std::string hint) {
  checker_.refuse(span, std::move(message), std::move(hint));
  return nullptr;
}

Node* StepChecker::option(std::string_view name, Node* otherwise) {
  if (given(name) == nullptr) return otherwise;
  return checker_.require(checker_.checkValue(*given(name)), otherwise->type, code(name));
}

const Node* StepChecker::requireConstant(const Node* value, const Node* otherwise, const std::string& what) {
  if (const Node* constant = checker_.constantOf(value)) return constant;
  if (!value->isError())
    refuse(value->span, what + " must be known before the job runs",
           "write a number, string or `bool`, a list of them, or a `let` of one of those");
  return otherwise;
}

Variable* StepChecker::addGlobal(Node* value) {
  Variable* global = make_.variable("", value->type, false, Storage::Global);
  step_.setup.push_back(make_.let(global, value));
  return global;
}

const Node* StepChecker::share(Node* value) {
  const Node* constant = checker_.constantOf(value);
  if (value->is<Zero>()) return value;
  return constant != nullptr && constant->is<Constant>() ? constant : make_.read(addGlobal(value));
}

void StepChecker::runNow(const std::string& primitive, Nodes arguments) {
  step_.setup.push_back(make_.primitive(primitive, types::unit(), std::move(arguments)));
}

Table* StepChecker::checkOtherTable(const ast::Expr& expr) {
  Node* other = checker_.check(expr);
  if (!other->is<Define>())
    return other->isError() ? nullptr : refuse(expr.span, "expected a table, but this is " + code(other->type));
  step_.setup.push_back(other);
  return other->as<Define>()->table;
}

Table* StepChecker::addTable(decltype(Table::step) step, Table* input, Type row) {
  return input == nullptr ? nullptr : checker_.addTable(std::move(step), input, row, make_.span());
}

Frame StepChecker::frameFor(Function* block) {
  return {.scope = checker_.frame_.scope, .function = block, .region = ++checker_.regionCount_, .step = &step_};
}

Variable* StepChecker::addLocal(Node* value, Nodes& statements) {
  Variable* local = make_.variable("", value->type, /*isMutable=*/true);
  checker_.facts_[local].region = checker_.frame_.region;
  statements.push_back(make_.let(local, value));
  return local;
}

Function* StepChecker::defineRowFunction(const std::string& name, Type row, const RowCode& body) {
  Function* function = make_.function(name, {make_.variable("row", row)});
  const Temporarily inside(checker_.frame_, frameFor(function));
  const InnerScope columns(checker_.frame_, function->parameters.front());
  checker_.bind({.text = "row"}, function->parameters.front());
  function->body = body(function->parameters.front());
  return function;
}

Table* StepChecker::addBlockStep(decltype(Table::step) step, Table* input, const Function& block) {
  const Node* emit = find(block.body, &Node::is<Emit>);
  if (hasFailed() || emit == nullptr || emit->operands.front()->isError()) return nullptr;
  const Type row = emit->operands.front()->type;
  std::set<std::string_view> seen;
  for (const std::string& name : row->names) {
    if (!seen.insert(name).second)
      return refuse(make_.span(), "the column " + code(name) + " would appear twice",
                    "`rename` or `drop` one of them first");
  }
  requireNoClash(input->row, row);
  return addTable(std::move(step), input, row);
}

Table* StepChecker::addMapper(Table* input, Function* mapper, bool isOneToOne) {
  Table* mapped = addBlockStep(plan::Map{.mapper = mapper, .isOneToOne = isOneToOne}, input, *mapper);
  return mapped != nullptr && mapped->row->parts.empty() ? refuse(make_.span(), "this leaves no columns") : mapped;
}

Table* StepChecker::addMap(Table* input, const std::string& name, const RowCode& body) {
  return input == nullptr || hasFailed() ? nullptr : addMapper(input, defineRowFunction(name, input->row, body));
}

Table* StepChecker::addProjection(Table* input, const std::string& name,
                                  const std::function<void(Variable*, NewRow&)>& build) {
  if (input == nullptr || hasFailed()) return nullptr;
  const auto body = [&](Variable* row) {
    NewRow made;
    build(row, made);
    return made.emit(make_);
  };
  return addMapper(input, defineRowFunction(name, input->row, body), true);
}

Table* StepChecker::appendColumn(Table* input, const std::string& name, const RowCode& value) {
  return addProjection(input, "", [&](Variable* row, NewRow& made) { made.copy(make_, row).add(name, value(row)); });
}

Table* StepChecker::dropLastColumn(Table* input) {
  return addProjection(input, "", [&](Variable* row, NewRow& made) {
    made.copy(make_, row, columnsBut(row->type, {{row->type->parts.size() - 1}}));
  });
}

Table* StepChecker::convertRows(Table* input, Type row, const std::string& whose) {
  if (input == nullptr || input->row == row) return input;
  if (!std::ranges::is_permutation(input->row->names, row->names)) {
    return refuse(make_.span(), "the columns " + code(input->row) + " are not those of " + whose + ", " + code(row),
                  "make them match with `select`, `derive` or `rename`");
  }
  return addProjection(input, "", [&](Variable* from, NewRow& made) {
    for (std::size_t i = 0; i < row->parts.size(); ++i) {
      Node* value = make_.field(make_.read(from), *from->type->fieldIndex(row->names[i]));
      made.add(row->names[i], checker_.require(value, row->parts[i], "the column " + code(row->names[i])));
    }
  });
}

Table* StepChecker::addReduce(Table* input, plan::Reduce step, const std::string& name,
                              const std::function<Node*(Variable*, Variable*)>& body) {
  if (input == nullptr || hasFailed() || !requireKeys(input->row, step.group, make_.span())) return nullptr;
  Variable* key = make_.variable("key", types::project(input->row, step.group));
  Variable* rows = make_.variable("rows", types::of(Kind::Rows, {input->row}));
  step.isBuiltIn = true;
  Function* reducer = step.reducer = make_.function(name, {key, rows});
  {
    const Temporarily inside(checker_.frame_, frameFor(reducer));
    reducer->body = body(key, rows);
  }
  return addBlockStep(std::move(step), input, *reducer);
}

}  // namespace millrace::check
