// The step `write`. A mode that keeps old rows reads them as a table, and writes them again with the new.

#include <algorithm>
#include <format>

#include "compiler/check/step_checker.h"
#include "compiler/tree/shapes.h"

namespace millrace::check {

using namespace tree;
using plan::Table;

namespace {

/// Rows stay in their partitions through row-wise steps.
Variable* partCountOf(const Table* table) {
  while (table->partCount == nullptr &&
         (std::holds_alternative<plan::Map>(table->step) || std::holds_alternative<plan::Sieve>(table->step)))
    table = table->input;
  return table->partCount;
}

/// Old rows may hold nulls, though these new ones cannot.
Type allowingNulls(Type row, const ColumnList& partition) {
  TypeInfo wider = *row;
  for (const std::size_t column : columnsBut(row, {partition}))
    wider.parts[column] = types::optional(row->parts[column]);
  return types::intern(std::move(wider));
}

}  // namespace

// The rows of a partition come together by a sort, after which each tells the output which partition it is in.
Table* StepChecker::addPartitioning(Table* input, const ColumnList& columns) {
  const Type row = input->row;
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
  return addMap(addTable(std::move(order), input, row), "partition", [&](Variable* each) {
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

rt::WriteMode StepChecker::checkMode() {
  using enum rt::WriteMode;
  const auto name = constantOption<std::string>("mode", make_.string("replace"));
  const auto* found = std::ranges::find(rt::kWriteModes, name);
  if (found == rt::kWriteModes.end()) {
    refuse(spanOf("mode"), "unknown mode " + code(name),
           R"(`mode` is "replace", "append", "insert", "save" or "reduce")");
    return Replace;
  }
  const auto mode = static_cast<rt::WriteMode>(found - rt::kWriteModes.begin());
  for (const auto& [parameter, isNeeded] :
       {std::pair("key", mode >= Insert), {"reducer", mode == Reduce}, {"batch", mode == Reduce}}) {
    if (hasFailed() || isNeeded == (given(parameter) != nullptr)) continue;
    refuse(spanOf(isNeeded ? "mode" : parameter),
           std::format(R"(mode="{}" {} `{}=`)", name, isNeeded ? "needs" : "takes no", parameter),
           isNeeded && mode == Reduce ? "write it like `mode=\"reduce\", key=Route, reducer=total, batch=day`; running "
                                        "a batch again replaces its share"
                                      : "");
  }
  if (mode != Replace) requireFixed(input_->row, "an output with a `mode=`");
  return mode;
}

Table* StepChecker::addOldRows(const Options& output, Type row) {
  // These options are never given to the runtime. They show which formats the rows may be in.
  plan::ReadFiles step{
      .options = {{"source", make_.node(MakeContainer{}, types::list(types::string()), {output.at("path")})}},
      .source = row->names != input_->row->names ? "what rounding took from the sums"
                                                 : "the old rows of " + std::string(output.at("path")->span.text()),
      .isOfOutput = true};
  if (output.contains("format")) step.options["format"] = output.at("format");
  return checker_.addTable(std::move(step), nullptr, row, make_.span());
}

StepChecker::UpdateSteps StepChecker::addToOldRows(rt::WriteMode mode, const ColumnList& key,
                                                   const ColumnList& partition, const Options& output) {
  // With `null=`, an empty string that was taken for null would be written back in that spelling.
  Table* old = addOldRows(output, output.contains("null") ? input_->row : allowingNulls(input_->row, partition));
  Table* all = addUnion(old, convertRows(input_, old->row, "the old rows"));
  return {.statements = {make_.primitive("rt_declare_old_rows", types::unit(),
                                         {make_.integer(old->id), make_.boolean(false)})},
          .totals = mode == rt::WriteMode::Append ? all : keepOnePerKey(all, key, mode == rt::WriteMode::Save)};
}

Node* StepChecker::write() {
  using enum rt::WriteMode;
  if (!arguments_->expect(
          {"path", "format", "header", "sep", "null", "partition_by", "mode", "key", "reducer", "batch"}, 0))
    return nullptr;
  Options options{{"path", option("path", make_.string("-"))}};
  for (const char* name : {"format", "sep", "null"}) {
    if (given(name) != nullptr) options[name] = option(name, make_.string(""));
  }
  if (given("header") != nullptr) options["header"] = option("header", make_.boolean(true));
  const ColumnList partition = columnsOption("partition_by");
  const rt::WriteMode mode = checkMode();
  const ColumnList key = columnsOption("key");
  if (hasFailed() || !requireKeys(input_->row, key, spanOf("key"))) return nullptr;
  if (mode >= Insert &&
      !std::ranges::all_of(partition, [&](std::size_t column) { return std::ranges::contains(key, column); }))
    refuse(spanOf("key"), "the key must include the columns of `partition_by`",
           "otherwise a key's row could be in two partitions");
  if (!partition.empty()) options["partition_by"] = listOfStrings(types::project(input_->row, partition)->names);
  if (mode != Replace) options["mode"] = make_.string(std::string(rt::kWriteModes.at(std::to_underlying(mode))));
  if (!key.empty()) options["key"] = listOfStrings(types::project(input_->row, key)->names);

  Options more;
  UpdateSteps steps{.totals = input_};
  if (mode == Reduce) {
    more = options;
    steps = addRollUp(key, more);
  } else if (mode != Replace) {
    steps = addToOldRows(mode, key, partition, options);
  }
  Table* rows = partition.empty() || hasFailed() ? steps.totals : addPartitioning(steps.totals, partition);
  if (hasFailed() || rows == nullptr) return nullptr;

  plan::Sink& sink = addSink(plan::Sink::Kind::Write, rows);
  sink.options = options;
  sink.written = input_->row;
  sink.forms = {rt::RowForm::Delimited, rt::RowForm::JsonLines, rt::RowForm::Records};
  const std::string row = rt::pack(types::shapeOf(input_->row));
  step_.setup.push_back(make_.give(sink.id, mode == Reduce ? more : options));
  if (mode != Replace) runNow("rt_begin_update", {make_.integer(sink.id), make_.string(row)});
  step_.setup.append_range(steps.statements);
  Variable* partCount = mode <= Append ? partCountOf(input_) : nullptr;
  runNow("rt_declare_write",
         {make_.integer(sink.id), make_.string(row), partCount != nullptr ? make_.read(partCount) : make_.integer(1)});
  Node* run = make_.statement(Run{&sink});
  return mode == Reduce ? make_.block({run, make_.primitive("rt_end_roll_up", types::unit(), {})}) : run;
}

}  // namespace millrace::check
