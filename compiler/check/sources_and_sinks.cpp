// Steps that start a pipeline from a list, and those that end one in an output or a value.

#include "compiler/check/aggregation.h"
#include "compiler/check/step_checker.h"

namespace millrace::check {

using namespace tree;
using plan::Table;

namespace {

constexpr std::int64_t kRowsShown = 20;

}  // namespace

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
  if (!requireFixed(input_->row, "a `var` table")) return make_.error();
  Node* assignment = withStoredRows(convertRows(input_, variable.row, "the `var`"), [&](const plan::Sink& sink) {
    return make_.primitive("rt_share_rows", types::unit(), {make_.integer(variable.id), make_.integer(sink.id)});
  });
  return assignment == nullptr ? make_.error() : make_.then(std::move(step_.setup), assignment);
}

Node* StepChecker::gatherRows() {
  if (!requireFixed(input_->row, "a list of rows")) return nullptr;
  return gather(input_, types::list(input_->row), [&](Variable* row) { return make_.read(row); });
}

Node* StepChecker::collect() { return arguments_->expect({}, 0) ? gatherRows() : nullptr; }

Node* StepChecker::collectAll() {
  Node* rows = gatherRows();
  return rows == nullptr ? make_.error() : make_.then(std::move(step_.setup), rows);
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
