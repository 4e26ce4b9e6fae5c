// `write(mode="reduce")`: the new rows are reduced to a share, which is stored and then reduced with the old ones.

#include <algorithm>

#include "compiler/check/step_checker.h"

namespace millrace::check {

using namespace tree;
using plan::Table;

void StepChecker::checkBatch(Options& options) {
  Node* value = checker_.checkValue(*given("batch"));
  const Type type = value->type;
  if (value->isError()) return;
  const bool isRanked = type->is(Kind::Int) || type->is(Kind::Date) || type->is(Kind::Timestamp);
  if (!isRanked && !type->is(Kind::String)) {
    refuse(value->span, "`batch` must be a `string`, `int`, `date` or `timestamp`, but this is " + code(type));
    return;
  }
  Variable* batch = addGlobal(value);
  options["batch"] = checker_.concatenate({make_.read(batch)}, make_.span());
  options["batch_type"] = make_.string(types::spell(type));
  if (isRanked) options["batch_rank"] = make_.primitive("rt_rank_of_batch", types::integer(), {make_.read(batch)});
}

Table* StepChecker::addOwnCombining(Table* input, const ColumnList& key, bool isChecked) {
  const ast::Expr& name = *given("reducer");
  const ast::Function* declaration = input == nullptr || hasFailed() ? nullptr : checker_.findBlock(name, false);
  if (declaration == nullptr) return nullptr;
  const Type row = input->row;
  const Type keyType = types::project(row, key);
  const Checker::Block block =
      checker_.checkBlock(*declaration, row, {keyType, types::of(Kind::Rows, {row})}, name.span);
  if (hasFailed()) return nullptr;
  if (block.output != row)
    return refuse(name.span,
                  "a roll-up reduces its own results again, so this must emit the columns that it is given, " +
                      code(row) + ", and not " + code(block.output));
  plan::Reduce step{.reducer = block.function, .group = key};
  if (isChecked) {
    step.combiner = checker_.checkCombiner(name, *declaration, keyType, row);
    step.combiner->isOfRollUp = true;
  }
  return addTable(std::move(step), input, row);
}

Node* StepChecker::writeShare(Table* rows, bool areRests) {
  plan::Sink& sink = addSink(plan::Sink::Kind::Write, rows);
  sink.forms = {rt::RowForm::Records};
  return make_.block(
      {make_.primitive("rt_declare_share", types::unit(), {make_.boolean(areRests)}), make_.statement(Run{&sink})});
}

// For each sum of floats, the exact total of a key's rows and rests is a few floats. The first goes into one row, and
// zero into the others, so that the reducer comes to just that. The remaining floats are the new rests.
Table* StepChecker::addSettling(Table* rows, const ColumnList& key, const std::map<std::size_t, Variable*>& areSums) {
  const Type row = rows->row;
  const std::size_t flag = row->parts.size() - 1;
  return addReduce(rows, {.group = key}, "settle_sums", [&](Variable* /*key*/, Variable* group) {
    Nodes statements;
    Variable* restCount = addLocal(make_.integer(0), statements);
    Variable* each = make_.variable("row", row);
    Variable* number = make_.variable("", types::integer());
    Variable* first = addLocal(make_.node(Item{}, row, {make_.read(group), make_.integer(0)}), statements);
    NewRow settled = NewRow().copy(make_, each);
    NewRow rest = NewRow().copy(make_, first);
    rest.fields[flag] = make_.boolean(true);
    for (const auto [column, isSum] : areSums) {
      Variable* parts = addLocal(make_.zero(types::list(types::real())), statements);
      Variable* term = make_.variable("row", row);
      Node* add = make_.whenPresent(make_.field(make_.read(term), column), [&](Node* value) {
        return make_.statement(Intrinsic{Intrinsic::Kind::ListPush}, {make_.read(parts), value});
      });
      statements.push_back(make_.when(make_.read(isSum), make_.statement(For{term}, {make_.read(group), add})));
      statements.push_back(make_.assign(make_.read(restCount),
                                        callLibrary("_make_exact_parts", {make_.read(parts), make_.read(restCount)})));
      settled.fields[column] =
          callLibrary("_take_total", {make_.read(parts), settled.fields[column], make_.read(isSum)});
      rest.fields[column] = checker_.require(callLibrary("_rest_of", {make_.read(parts), make_.read(number)}),
                                             row->parts[column], "a sum");
    }
    statements.push_back(make_.statement(
        For{each},
        {make_.read(group), make_.when(make_.negation(make_.field(make_.read(each), flag)), settled.emit(make_))}));
    statements.push_back(
        make_.statement(For{number}, {callLibrary("_rest_numbers", {make_.read(restCount)}), rest.emit(make_)}));
    return make_.block(std::move(statements));
  });
}

StepChecker::UpdateSteps StepChecker::addRollUp(const ColumnList& key, Options& options) {
  const Type row = input_->row;
  const auto declare = [&](const Table* table, bool areRests) {
    return make_.primitive("rt_declare_old_rows", types::unit(), {make_.integer(table->id), make_.boolean(areRests)});
  };
  checkBatch(options);
  Table* share = addOwnCombining(input_, key, true);
  if (share == nullptr || hasFailed()) return {};
  plan::Combiner& proof = std::get<plan::Reduce>(share->step).combiner.value();
  std::map<std::size_t, Variable*> areSums;
  for (const std::size_t column : columnsBut(row, {key})) {
    if (types::present(row->parts[column])->is(Kind::Float))
      areSums[column] = addGlobal(proof.areSums[column] = make_.boolean(false));
  }
  // What an unproved reducer rounds away cannot be kept, so with floats all its shares are folded each time.
  const bool hasFloats = std::ranges::any_of(
      columnsBut(row, {key}), [&](std::size_t column) { return row->parts[column]->contains(Kind::Float); });
  options["is_incremental"] =
      hasFloats ? make_.read(addGlobal(proof.isProved = make_.boolean(false))) : make_.boolean(true);
  options["has_rests"] = make_.boolean(!areSums.empty());

  Table* all = addOldRows(options, row);
  UpdateSteps steps{.statements = {writeShare(share, false), declare(all, false)}};
  if (!areSums.empty()) {
    // A key may have several rests, which a collection would refuse under the name `_id`.
    std::vector<std::string> restNames = row->names;
    for (std::string& name : restNames) name.insert(0, "rest_");
    const auto renamed = [&](Table* table, const std::vector<std::string>& names) {
      return addProjection(table, "", [&](Variable* each, NewRow& made) { made.copy(make_, each).names = names; });
    };
    Table* rests = addOldRows(options, types::of(Kind::Record, row->parts, restNames));
    const auto marked = [&](Table* table, bool isRest) {
      return appendColumn(table, "(rest)", [&](Variable* /*row*/) { return make_.boolean(isRest); });
    };
    Table* settled = addSettling(addUnion(marked(all, false), marked(renamed(rests, row->names), true)), key, areSums);
    const auto only = [&](bool isRest) {
      return addMap(settled, "", [&](Variable* each) {
        Node* mark = make_.field(make_.read(each), row->parts.size());
        return make_.when(isRest ? mark : make_.negation(mark),
                          NewRow().copy(make_, each, columnsBut(row)).emit(make_));
      });
    };
    all = only(false);
    if (all == nullptr) return {};
    steps.statements.insert(steps.statements.end(),
                            {declare(rests, true), writeShare(renamed(only(true), restNames), true)});
  }
  const bool isTried = proof.trial != nullptr;
  steps.totals = addOwnCombining(all, key, isTried);
  return steps;
}

}  // namespace millrace::check
