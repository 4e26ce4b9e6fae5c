// Steps that start and end a pipeline. Their options are ordinary values, handed to the runtime as the script runs.

#include "compiler/check/checker.h"
#include "compiler/check/step_arguments.h"

namespace millrace::check {

using namespace tree;

Node* Checker::checkOption(const StepArguments& arguments, std::string_view name, Node* otherwise) {
  const ast::Expr* given = arguments[name];
  return given == nullptr ? otherwise : require(checkValue(*given), otherwise->type, code(name));
}

Node* Checker::checkStringList(const ast::Expr& expr, const std::string& what) {
  const Type list = types::list(types::string());
  Node* value = checkValue(expr);
  if (types::present(value->type)->is(Kind::List)) return require(value, list, what);
  return at(expr.span).node(MakeContainer{}, list, {require(value, types::string(), what)});
}

plan::Table* Checker::addFiles(plan::ReadFiles::Format format, Type row, const StepArguments& arguments) {
  const Make make = at(arguments.span());
  const ast::Expr& source = *arguments["source"];
  Node* paths = checkStringList(source, "the source");
  plan::Table* table = addTable(plan::ReadFiles{format, std::string(source.span.text())}, nullptr, row, make.span());
  if (table == nullptr) return nullptr;
  frame_.step->setup.push_back(
      make.primitive("rt_declare_files", types::unit(),
                     {make.integer(table->id), paths, checkOption(arguments, "missing_ok", make.boolean(false)),
                      make.node(IsRescanned{table}, types::boolean())}));
  return table;
}

plan::Table* Checker::stepRead(plan::Table* /*input*/, StepArguments& arguments) {
  if (!arguments.expect({"source", "columns", "format", "header", "sep", "quote", "null", "skip", "missing_ok"}, 1)) {
    return nullptr;
  }
  const Make make = at(arguments.span());
  const ast::Expr* columns = arguments["columns"];
  const Type row = columns == nullptr ? types::unit() : resolveType(*columns);
  if (!row->is(Kind::Error) && (!row->is(Kind::Record) || row->names.empty())) {
    report(columns == nullptr ? make.span() : columns->span, "`read` needs the names and types of its columns")
        .hint("write them like `columns=(name: string, age: int?)`");
    return nullptr;
  }
  for (std::size_t i = 0; i < row->parts.size(); ++i) {
    if (types::present(row->parts[i])->parts.empty()) continue;
    report(columns->span, "a CSV field cannot be read as " + code(row->parts[i]))
        .hint("read " + code(row->names[i]) + " as a `string`, and take it apart in a mapper");
  }
  plan::Table* table = addFiles(plan::ReadFiles::Format::Delimited, row, arguments);
  if (table == nullptr) return nullptr;
  const ast::Expr* nulls = arguments["null"];
  frame_.step->setup.push_back(make.primitive(
      "rt_declare_csv", types::unit(),
      {make.integer(table->id), checkOption(arguments, "format", make.string("")),
       checkOption(arguments, "sep", make.string("")), checkOption(arguments, "quote", make.string("\"")),
       checkOption(arguments, "header", make.boolean(true)), checkOption(arguments, "skip", make.integer(0)),
       nulls == nullptr ? make.zero(types::list(types::string())) : checkStringList(*nulls, "`null`")}));
  return table;
}

plan::Table* Checker::stepReadLines(plan::Table* /*input*/, StepArguments& arguments) {
  if (!arguments.expect({"source", "missing_ok"}, 1)) return nullptr;
  return addFiles(plan::ReadFiles::Format::Lines, types::of(Kind::Record, {types::string()}, {"line"}), arguments);
}

plan::Table* Checker::stepTable(plan::Table* /*input*/, StepArguments& arguments) {
  if (!arguments.expect({"rows"}, 1)) return nullptr;
  Node* rows = checkValue(*arguments["rows"]);
  if (rows->isError()) return nullptr;
  if (!rows->type->is(Kind::List) || !rows->type->item()->is(Kind::Record) || rows->type->item()->names.empty()) {
    report(rows->span, "`table` needs a list of records, but this is " + code(rows->type))
        .hint(R"(write it like `table([(id=1, name="a"), (id=2, name="b")])`)");
    return nullptr;
  }
  const Make make = at(arguments.span());
  Variable* list = make.variable("rows", rows->type, false, Storage::Global);
  frame_.step->setup.push_back(make.let(list, rows));
  return addTable(plan::ListRows{list}, nullptr, rows->type->item(), make.span());
}

Node* Checker::run(plan::Table* table, Node* declaration) {
  const Make make = at(declaration->span);
  plan::Sink& sink = plan_.sinks.emplace_back(table, make.span(), static_cast<int>(frame_.loopStarts.size()));
  return make.block({declaration, make.statement(Run{&sink})});
}

Node* Checker::show(plan::Table* table, Node* count, Span span) {
  return run(table, at(span).primitive("rt_declare_show", types::unit(), {count}));
}

plan::Table* Checker::stepWrite(plan::Table* input, StepArguments& arguments) {
  if (!arguments.expect({"path", "format", "header", "sep"}, 0)) return nullptr;
  const Make make = at(arguments.span());
  Node* declaration = make.primitive(
      "rt_declare_write", types::unit(),
      {checkOption(arguments, "path", make.string("-")), checkOption(arguments, "format", make.string("")),
       checkOption(arguments, "sep", make.string("")), checkOption(arguments, "header", make.boolean(true))});
  frame_.step->setup.push_back(run(input, declaration));
  return nullptr;
}

plan::Table* Checker::stepShow(plan::Table* input, StepArguments& arguments) {
  if (!arguments.expect({"n"}, 0)) return nullptr;
  Node* count = checkOption(arguments, "n", at(arguments.span()).integer(kRowsShown));
  frame_.step->setup.push_back(show(input, count, arguments.span()));
  return nullptr;
}

}  // namespace millrace::check
