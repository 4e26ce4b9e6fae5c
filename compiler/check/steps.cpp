// Steps that make a table from a table. Each adds to the plan, and gives null if it cannot.

#include <algorithm>
#include <array>
#include <numeric>

#include "compiler/check/checker.h"
#include "compiler/check/step_arguments.h"
#include "compiler/tree/inspect.h"

namespace millrace::check {

using namespace tree;

namespace {

std::vector<Node*> allFields(const Make& make, Variable* row) {
  std::vector<Node*> fields;
  fields.reserve(row->type->parts.size());
  for (std::size_t i = 0; i < row->type->parts.size(); ++i) fields.push_back(make.field(make.read(row), i));
  return fields;
}

Node* emitUnchanged(const Make& make, Variable* row) {
  return make.statement(Emit{}, {make.tuple(allFields(make, row), row->type->names)});
}

}  // namespace

std::span<const Checker::StepInfo> Checker::steps() {
  static constexpr auto kSteps = std::to_array<StepInfo>({
      {"read", &Checker::stepRead, false},
      {"read_lines", &Checker::stepReadLines, false},
      {"table", &Checker::stepTable, false},
      {"map", &Checker::stepMap, true},
      {"reduce", &Checker::stepReduce, true},
      {"map_reduce", &Checker::stepMapReduce, true},
      {"filter", &Checker::stepFilter, true},
      {"select", &Checker::stepSelect, true},
      {"derive", &Checker::stepDerive, true},
      {"write", &Checker::stepWrite, true},
      {"show", &Checker::stepShow, true},
  });
  return kSteps;
}

std::vector<std::string> Checker::stepNames() {
  std::vector<std::string> names;
  for (const StepInfo& step : steps()) names.emplace_back(step.name);
  return names;
}

Node* Checker::checkStep(const ast::Call& call, Node* receiver, Span span) {
  const ast::Identifier& name = call.callee;
  const auto info = std::ranges::find(steps(), name.text, &StepInfo::name);
  if (info == steps().end()) {
    std::string known;
    for (const StepInfo& step : steps()) {
      if (step.takesTable) known += (known.empty() ? "" : ", ") + code(step.name);
    }
    report(name.span, "there is no table step " + code(name.text))
        .suggest(name.text, stepNames())
        .hint("the steps are " + known);
    return at(span).error();
  }
  if (info->takesTable && receiver == nullptr && !call.arguments.empty())
    receiver = check(*call.arguments.front().value);
  if (info->takesTable && (receiver == nullptr || !receiver->is<Define>())) {
    if (receiver != nullptr && receiver->isError()) return receiver;
    return refuse(name.span, code(name.text) + " works on a table",
                  "start with `read`, `read_lines` or `table`; for a list, use a comprehension");
  }
  if (frame_.region != 0) return refuse(name.span, "a table can be used only in top-level statements");

  Step step;
  if (info->takesTable) step.setup = receiver->operands;
  ++stepCount_;
  const Temporarily inStep(frame_.step, &step);
  const Span here = name.span.through(span);
  StepArguments arguments(call, std::span(call.arguments).subspan(info->takesTable ? 1 : 0), here, diagnostics_);
  const std::size_t sinksBefore = plan_.sinks.size();
  plan::Table* table = (this->*info->check)(info->takesTable ? receiver->as<Define>()->table : nullptr, arguments);
  if (plan_.sinks.size() != sinksBefore) return at(here).block(std::move(step.setup));
  if (table == nullptr) return at(span).error();
  return at(span).node(Define{table}, types::of(Kind::Table, {table->row}), std::move(step.setup));
}

plan::Table* Checker::addTable(decltype(plan::Table::step) step, plan::Table* input, Type row, Span span) {
  if (row->is(Kind::Error)) return nullptr;
  const std::int64_t id = std::ssize(plan_.tables);
  // In a loop, rows that were kept belong to the round before.
  if (!frame_.loopStarts.empty()) {
    frame_.step->setup.push_back(at(span).primitive("rt_forget_rows", types::unit(), {at(span).integer(id)}));
  }
  return &plan_.tables.emplace_back(id, std::move(step), input, row, span, static_cast<int>(frame_.loopStarts.size()));
}

plan::Table* Checker::addMap(plan::Table* input, const ast::Expr& mapper, Span span) {
  const ast::Function* declaration = findBlock(mapper, true);
  if (declaration == nullptr) return nullptr;
  const Block block = checkBlock(*declaration, input->row, {input->row}, mapper.span);
  return addTable(plan::Map{block.function}, input, block.output, span);
}

plan::Table* Checker::addReduce(plan::Table* input, const ast::Expr* reducer, const StepArguments& arguments) {
  const std::size_t errorsBefore = diagnostics_.size();
  plan::Reduce step{.group = std::vector<std::size_t>(input->row->parts.size())};
  std::ranges::iota(step.group, 0);
  const ast::Expr* group = arguments["group"];
  if (group != nullptr) step.group = checkColumnList(*group, input->row);
  step.sort = checkSortColumns(arguments["sort"], arguments["ascending"], input->row);
  const Type key = types::project(input->row, step.group);
  if (!types::isOrdered(key)) {
    report(group != nullptr ? group->span : arguments.span(), "cannot group by " + code(key))
        .hint("a set or a dict cannot be a key; use a sorted list");
  }
  const ast::Function* declaration = reducer == nullptr ? nullptr : findBlock(*reducer, false);
  if (diagnostics_.size() != errorsBefore) return nullptr;

  const Type rows = types::of(Kind::Rows, {input->row});
  if (declaration == nullptr) {
    const Make make = at(arguments.span());
    step.reducer = make.function("each_row", {make.variable("key", key), make.variable("rows", rows)});
    Variable* row = make.variable("row", input->row);
    step.reducer->body = make.statement(For{row}, {make.read(step.reducer->parameters[1]), emitUnchanged(make, row)});
    return addTable(std::move(step), input, input->row, arguments.span());
  }
  const Block block = checkBlock(*declaration, input->row, {key, rows}, reducer->span);
  step.reducer = block.function;
  if (const ast::Expr* combiner = arguments["combiner"]; combiner != nullptr && diagnostics_.size() == errorsBefore) {
    if (arguments["sort"] != nullptr) {
      report(combiner->span, "a combiner cannot go with `sort=`").hint("it would see rows before they are sorted");
    }
    step.combiner = checkCombiner(*combiner, *declaration, key, input->row);
  }
  return addTable(std::move(step), input, block.output, arguments.span());
}

plan::Table* Checker::stepMap(plan::Table* input, StepArguments& arguments) {
  return arguments.expect({"mapper"}, 1) ? addMap(input, *arguments["mapper"], arguments.span()) : nullptr;
}

plan::Table* Checker::stepReduce(plan::Table* input, StepArguments& arguments) {
  if (!arguments.expect({"reducer", "group", "sort", "ascending", "combiner"}, 1)) return nullptr;
  return addReduce(input, arguments["reducer"], arguments);
}

plan::Table* Checker::stepMapReduce(plan::Table* input, StepArguments& arguments) {
  if (!arguments.expect({"mapper", "reducer", "combiner", "group", "sort", "ascending"}, 0)) return nullptr;
  const ast::Expr* reducer = arguments["reducer"];
  if (reducer == nullptr && arguments["combiner"] != nullptr) {
    report(arguments["combiner"]->span, "a combiner needs a reducer");
    return nullptr;
  }
  if (const ast::Expr* mapper = arguments["mapper"]) input = addMap(input, *mapper, arguments.span());
  const bool shuffles = reducer != nullptr || arguments["group"] != nullptr || arguments["sort"] != nullptr;
  return input != nullptr && shuffles ? addReduce(input, reducer, arguments) : input;
}

plan::Table* Checker::addRowStep(plan::Table* input, const std::string& name, Span span,
                                 const std::function<Node*(Variable* row)>& build) {
  Variable* row = at(span).variable("row", input->row);
  Function* mapper = at(span).function(name, {row});
  {
    const Temporarily inside(
        frame_, Frame{.scope = frame_.scope, .function = mapper, .region = ++regionCount_, .step = frame_.step});
    const InnerScope columns(frame_, row);
    bind({.text = "row"}, row);
    mapper->body = build(row);
  }
  const Node* emit = find(mapper->body, [](const Node& node) { return node.is<Emit>(); });
  return addTable(plan::Map{mapper}, input, emit == nullptr ? types::error() : emit->operands.front()->type, span);
}

plan::Table* Checker::stepFilter(plan::Table* input, StepArguments& arguments) {
  if (!arguments.expect({"condition"}, 1)) return nullptr;
  const ast::Expr& written = *arguments["condition"];
  const Make make = at(arguments.span());
  return addRowStep(input, "filter", make.span(), [&](Variable* row) {
    Node* condition = checkColumnValue(written);
    if (const auto* constant = condition->as<Constant>(); constant != nullptr && condition->type->is(Kind::String)) {
      condition = fieldOf(make.read(row), {std::get<std::string>(constant->value), written.span}, written.span);
    }
    return make.when(asCondition(condition), emitUnchanged(make, row));
  });
}

plan::Table* Checker::stepSelect(plan::Table* input, StepArguments& arguments) {
  const Make make = at(arguments.span());
  return addRowStep(input, "select", make.span(), [&](Variable* row) {
    const std::size_t errorsBefore = diagnostics_.size();
    Nodes fields;
    std::vector<std::string> names;
    const auto add = [&](const std::string& name, Node* value, Span span) {
      if (std::ranges::contains(names, name)) report(span, "the column " + code(name) + " appears twice");
      names.push_back(name);
      fields.push_back(value);
    };
    for (const ast::Argument& argument : arguments.all()) {
      if (!argument.label.text.empty()) {
        add(argument.label.text, checkNewColumn(argument), argument.label.span);
        continue;
      }
      for (const std::size_t column : checkColumnList(*argument.value, input->row)) {
        add(input->row->names[column], make.field(make.read(row), column), argument.span);
      }
    }
    if (diagnostics_.size() != errorsBefore) return make.error();
    if (fields.empty()) return refuse(make.span(), "`select` needs at least one column");
    return make.statement(Emit{}, {make.tuple(std::move(fields), std::move(names))});
  });
}

// Each column is a step of its own, so that it sees those before it.
plan::Table* Checker::stepDerive(plan::Table* input, StepArguments& arguments) {
  for (const ast::Argument& argument : arguments.all()) {
    if (input == nullptr) break;
    const Make make = at(arguments.all().size() == 1 ? arguments.span() : argument.span);
    input = addRowStep(input, "derive", make.span(), [&](Variable* row) {
      Nodes fields = allFields(make, row);
      std::vector<std::string> names = row->type->names;
      const std::size_t column = row->type->fieldIndex(argument.label.text).value_or(fields.size());
      fields.resize(std::max(fields.size(), column + 1));
      names.resize(fields.size(), argument.label.text);
      fields[column] = checkNewColumn(argument);
      return make.statement(Emit{}, {make.tuple(std::move(fields), std::move(names))});
    });
  }
  return input;
}

}  // namespace millrace::check
