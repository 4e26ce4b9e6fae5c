// Steps that start a pipeline from a list, and those that end one in an output or a value.

#include "compiler/check/aggregation.h"
#include "compiler/check/step_checker.h"
#include "compiler/tree/shapes.h"

namespace millrace::check {

using namespace tree;
using plan::Table;

namespace {

constexpr std::int64_t kRowsShown = 20;

}  // namespace

Node* Checker::checkOption(const StepArguments& arguments, std::string_view name, Node* otherwise) {
  const ast::Expr* given = arguments[name];
  return given == nullptr ? otherwise : require(checkValue(*given), otherwise->type, code(name));
}

Table* StepChecker::table() {
  if (!arguments_->expect({"rows"}, 1)) return nullptr;
  Node* rows = checker_.checkValue(*given("rows"));
  if (rows->isError()) return nullptr;
  if (!rows->type->is(Kind::List) || !rows->type->item()->is(Kind::Record) || rows->type->item()->names.empty()) {
    return refuse(rows->span, "`table` needs a list of records, but this is " + code(rows->type),
                  R"(write it like `table([(id=1, name="a"), (id=2, name="b")])`)");
  }
  return checker_.addTable(plan::ListRows{addGlobal(rows)}, nullptr, rows->type->item(), make_.span());
}

plan::Sink& StepChecker::addSink(plan::Sink::Kind kind, Table* input) {
  plan::Plan& plan = checker_.plan_;
  plan::Sink& sink = plan.sinks.emplace_back(plan.idCount++, kind, input, make_.span(), checker_.loopDepth_);
  for (std::size_t field = 0; field < input->row->names.size(); ++field) {
    if (const std::string& name = input->row->names[field]; types::isOpen(name)) sink.open[field] = plan.open.at(name);
  }
  return sink;
}

// The rows of a partition come together by a sort, after which each tells the output which partition it is in.
Table* StepChecker::addPartitioning(const ColumnList& columns) {
  const Type row = input_->row;
  if (!requireKeys(row, columns, spanOf("partition_by"))) return nullptr;
  if (columns.size() == row->parts.size()) return refuse(spanOf("partition_by"), "this leaves no column for the files");
  plan::Sort order;
  for (const std::size_t column : columns) {
    const Type type = types::present(row->parts[column]);
    if (type->is(Kind::Float) || (!type->isScalar() && !type->is(Kind::String)))
      return refuse(spanOf("partition_by"), "a folder cannot be named by a " + code(type),
                    "`derive` a `string` from it first");
    order.by.push_back({.column = column});
  }
  return addMap(addTable(std::move(order), input_, row), "partition", [&](Variable* each) {
    Nodes statements;
    for (const std::size_t column : columns) {
      const auto field = [&] { return make_.field(make_.read(each), column); };
      const auto set = [&](bool isNull, Node* text) {
        return make_.primitive("rt_set_partition_value", types::unit(),
                               {make_.integer(std::ssize(statements)), make_.boolean(isNull), text});
      };
      const bool isOptional = row->parts[column]->is(Kind::Optional);
      Node* present = set(false, checker_.concatenate({isOptional ? make_.unwrap(field()) : field()}, make_.span()));
      statements.push_back(isOptional ? make_.choose(make_.isNull(field()), set(true, make_.string("")), present)
                                      : present);
    }
    statements.push_back(make_.primitive("rt_enter_partition", types::unit(), {}));
    statements.push_back(NewRow().copy(make_, each, columnsBut(row, {columns})).emit(make_));
    return make_.block(std::move(statements));
  });
}

Node* StepChecker::write() {
  if (!arguments_->expect({"path", "format", "header", "sep", "null", "partition_by"}, 0)) return nullptr;
  // Rows stay in their partitions through row-wise steps.
  const Table* source = input_;
  while (source->partCount == nullptr &&
         (std::holds_alternative<plan::Map>(source->step) || std::holds_alternative<plan::Sieve>(source->step)))
    source = source->input;
  Options options{{"path", option("path", make_.string("-"))}};
  for (const char* name : {"format", "sep", "null"}) {
    if (given(name) != nullptr) options[name] = option(name, make_.string(""));
  }
  if (given("header") != nullptr) options["header"] = option("header", make_.boolean(true));
  const ColumnList partition = columnsOption("partition_by");
  Table* rows = partition.empty() || hasFailed() ? input_ : addPartitioning(partition);
  if (hasFailed()) return nullptr;
  if (!partition.empty()) options["partition_by"] = listOfStrings(types::project(input_->row, partition)->names);

  plan::Sink& sink = addSink(plan::Sink::Kind::Write, rows);
  sink.options = options;
  sink.written = input_->row;
  sink.forms = {rt::RowForm::Delimited, rt::RowForm::JsonLines, rt::RowForm::Records};
  step_.setup.push_back(make_.give(sink.id, options));
  runNow("rt_declare_write", {make_.integer(sink.id), make_.string(rt::pack(types::shapeOf(input_->row))),
                              source->partCount == nullptr ? make_.integer(1) : make_.read(source->partCount)});
  return make_.statement(Run{&sink});
}

Node* StepChecker::showRows(Node* count) {
  plan::Sink& sink = addSink(plan::Sink::Kind::Show, input_);
  runNow("rt_declare_show", {make_.integer(sink.id), count});
  return make_.statement(Run{&sink});
}

Node* StepChecker::show() {
  return arguments_->expect({"n"}, 0) ? showRows(option("n", make_.integer(kRowsShown))) : nullptr;
}

Node* StepChecker::showFirstRows() {
  Node* run = showRows(make_.integer(kRowsShown));
  return make_.then(std::move(step_.setup), run);
}

Node* StepChecker::withStoredRows(Table* input, const std::function<Node*(plan::Sink&)>& use) {
  if (input == nullptr || hasFailed()) return nullptr;
  plan::Sink& sink = addSink(plan::Sink::Kind::Store, input);
  Nodes statements{make_.statement(Run{&sink})};
  Variable* result = make_.hold(use(sink), statements);
  statements.push_back(make_.primitive("rt_forget_rows", types::unit(), {make_.integer(sink.id)}));
  return make_.then(std::move(statements), make_.read(result));
}

Node* StepChecker::gather(Table* input, Type container, const std::function<Node*(Variable*)>& entry) {
  if (input == nullptr || hasFailed()) return nullptr;
  plan::Sink& sink = addSink(plan::Sink::Kind::Store, input);
  Variable* row = make_.variable("row", input->row);
  return make_.then({make_.statement(Run{&sink})},
                    make_.node(Gather{.sink = &sink, .variable = row}, container, {entry(row)}));
}

Node* StepChecker::assignTo(const TableVariable& variable) {
  if (!requireFixed(input_->row, columnsBut(input_->row), "a `var` table")) return make_.error();
  Node* assignment = withStoredRows(convertRows(input_, variable.row, "the `var`"), [&](const plan::Sink& sink) {
    return make_.primitive("rt_share_rows", types::unit(), {make_.integer(variable.id), make_.integer(sink.id)});
  });
  return assignment == nullptr ? make_.error() : make_.then(std::move(step_.setup), assignment);
}

Node* StepChecker::collect() {
  if (!arguments_->expect({}, 0) || !requireFixed(input_->row, columnsBut(input_->row), "a list of rows"))
    return nullptr;
  return gather(input_, types::list(input_->row), [&](Variable* row) { return make_.read(row); });
}

Node* StepChecker::toContainer(Kind kind) {
  const std::vector<std::string> parameters =
      kind == Kind::Dict ? std::vector<std::string>{"key", "value"} : std::vector<std::string>{"item"};
  const bool isEvident = arguments_->all().empty() && input_->row->parts.size() == parameters.size() &&
                         !types::hasOpenColumns(input_->row);
  if (!arguments_->expect(parameters, isEvident ? 0 : parameters.size())) return nullptr;
  Table* entries = isEvident ? input_ : addProjection(input_, "", [&](Variable* row, NewRow& made) {
    for (const std::string& parameter : parameters) made.add(parameter, checkColumnExpression(*given(parameter), row));
  });
  if (entries == nullptr) return nullptr;
  return gather(entries, checker_.containerOf(kind, entries->row->parts, make_.span()), [&](Variable* row) {
    return kind == Kind::Dict ? make_.tuple(make_.fields(row)) : make_.field(make_.read(row), 0);
  });
}

Node* StepChecker::total() {
  const std::string& name = arguments_->step();
  Table* result = addAggregate(input_, {}, [&](Aggregation& aggregation, NewRow& made) {
    made.add(name, aggregation.call(name, arguments_->all(), make_.span()));
  });
  if (result == nullptr) return nullptr;
  Node* values =
      gather(result, types::list(result->row->item()), [&](Variable* row) { return make_.field(make_.read(row), 0); });
  return checker_.itemOf(values, make_.integer(0), make_.span());
}

}  // namespace millrace::check
