#include "compiler/optimize/schedule.h"

#include <algorithm>
#include <ranges>

#include "compiler/optimize/columns_read.h"
#include "compiler/optimize/derive_fold.h"
#include "compiler/optimize/prove_combiner.h"
#include "compiler/tree/inspect.h"

namespace millrace::optimize {

using namespace plan;

namespace {

void include(Columns& into, const Columns& more) {
  into.resize(more.size());
  for (std::size_t i = 0; i < more.size(); ++i) into[i] = into[i] || more[i];
}

Columns allColumns(Type row) { return Columns(row->parts.size(), true); }

template <typename Step>
bool is(const Table& table) {
  return std::holds_alternative<Step>(table.step);
}

class Scheduler {
 public:
  Scheduler(tree::Program& program, const Plan& plan, Diagnostics& diagnostics)
      : program_(program), plan_(plan), diagnostics_(diagnostics) {}

  Schedule run() && {
    // Before pruning, so that whether a combiner is accepted does not depend on what is done with its table.
    for (const Table& table : plan_.tables) checkCombiner(table);
    for (const Table& table : plan_.tables) noteCost(table);
    for (const Sink& sink : plan_.sinks) {
      use(*sink.input, {.columns = allColumns(sink.input->row),
                        .isRepeated = sink.loopDepth > sink.input->loopDepth,
                        .limitId = sink.kind == Sink::Kind::Show ? std::optional(sink.id) : std::nullopt});
    }
    // From the sinks back, so that all of a table's users are known when its turn comes.
    for (const Table& table : std::views::reverse(plan_.tables)) {
      if (uses_.contains(&table)) planTable(table);
    }
    for (const Sink& sink : plan_.sinks)
      schedule_.lastStages[&sink] = addStage(*sink.input, &sink, allColumns(sink.input->row));
    return std::move(schedule_);
  }

 private:
  struct Uses {
    /// By all of them together.
    Columns columns;
    bool isRepeated = false;
    /// Set if only the first rows are wanted, up to the limit with this id.
    std::optional<std::int64_t> limitId;
    /// Nothing can tell what order the rows are in.
    bool ignoresOrder = false;
  };

  /// A table is costly if computing it again would repeat a shuffle or a join.
  void noteCost(const Table& table) {
    if (is<Keep>(table)) return;
    if (is<Reduce>(table) || is<Sort>(table) || is<Join>(table) || costly_.contains(table.input) ||
        costly_.contains(table.other))
      costly_.insert(&table);
  }

  void checkCombiner(const Table& table) {
    const auto* step = std::get_if<Reduce>(&table.step);
    if (step == nullptr || !step->combiner) return;
    const Combiner& combiner = *step->combiner;
    const auto proof = proveCombiner(program_, *step, *combiner.block);
    if (combiner.isProved != nullptr) combiner.isProved->op = tree::Constant{proof.has_value()};
    for (const auto [column, isSum] : combiner.areSums) isSum->op = tree::Constant{proof && proof->contains(column)};
    if (proof) return;
    trials_[&table] = combiner.trial;
    if (combiner.trial != nullptr) return;
    if (combiner.isOfRollUp) {
      diagnostics_
          .error(combiner.use, "`" + combiner.block->name +
                                   "` cannot reduce its own results again, as a roll-up needs: " + proof.error())
          .label(combiner.block->span, "declared here")
          .hint("keep sums, minimums and the like, and work out the rest when the totals are read")
          .hint("or, if you are sure of it, mark it `@associative`, and it will be tried on real groups");
      return;
    }
    diagnostics_
        .error(combiner.use, "the combiner `" + combiner.block->name + "` might change the answer: " + proof.error())
        .label(combiner.block->span, "declared here")
        .hint("leave out `combiner=`: wherever the reducer is a fold, the compiler derives a safe one")
        .hint("or, if you are sure of it, mark it `@associative`, and it will be tried on real groups");
  }

  void use(const Table& table, const Uses& use) {
    const auto [known, isFirst] = uses_.try_emplace(&table, use);
    include(known->second.columns, use.columns);
    if (!isFirst || use.isRepeated) known->second = {.columns = known->second.columns, .isRepeated = true};
  }

  void planTable(const Table& table) {
    const Uses uses = uses_.at(&table);
    if (is<Stored>(table)) schedule_.kept[&table] = {.table = &table, .columns = allColumns(table.row)};
    if (table.input == nullptr) {
      if (uses.isRepeated || hasTwin(table)) schedule_.rescanned.insert(&table);
      return;
    }
    tree::Function* block = blockOf(table);
    if (block != nullptr) pruneEmits(program_, *block, uses.columns);
    const bool leavesTrace = block != nullptr && tree::leavesTrace(block->body);
    const bool isKept = is<Keep>(table) || (uses.isRepeated && (leavesTrace || costly_.contains(&table)));
    if (isKept) schedule_.kept[&table] = {.table = &table, .columns = uses.columns};

    Uses ofInput = std::visit([&](const auto& step) { return planStep(step, table, uses); }, table.step);
    inputColumns_[&table] = ofInput.columns;
    const auto useInput = [&](const Table& input) {
      ofInput.isRepeated = (uses.isRepeated && !isKept) || table.loopDepth > input.loopDepth;
      use(input, ofInput);
    };
    useInput(*table.input);
    if (is<Join>(table)) ofInput = {.columns = schedule_.joins.at(&table).right};
    if (table.other != nullptr) useInput(*table.other);
  }

  // Each of these gives what the step asks of its input.

  Uses planStep(const Map& map, const Table& /*table*/, const Uses& uses) {
    tree::Node* body = map.mapper->body;
    return {.columns = columnsRead(*map.mapper),
            .limitId = map.isOneToOne && !tree::canReject(body) ? uses.limitId : std::nullopt,
            .ignoresOrder = uses.ignoresOrder && !tree::leavesTrace(body) && !tree::canFail(body)};
  }

  Uses planStep(const Sieve& sieve, const Table& /*table*/, const Uses& uses) {
    Columns columns = columnsRead(*sieve.test);
    include(columns, uses.columns);
    return {.columns = columns};
  }

  Uses planStep(const Reduce& /*step*/, const Table& table, const Uses& /*uses*/) {
    const Columns columns = planShuffle(table);
    const std::optional<Fold>& fold = schedule_.shuffles.at(&table).fold;
    return {.columns = columns,
            .ignoresOrder = fold && !tree::canFail(fold->update->body) &&
                            std::ranges::none_of(fold->accumulators, &tree::Accumulator::dependsOnOrder)};
  }

  Uses planStep(const Sort& sort, const Table& table, const Uses& uses) {
    if (uses.ignoresOrder) return uses;
    schedule_.sortings[&table] = {.table = &table, .columns = uses.columns, .limitId = uses.limitId};
    Columns columns = uses.columns;
    for (const SortColumn& each : sort.by) columns[each.column] = true;
    return {.columns = columns};
  }

  Uses planStep(const Keep& keep, const Table& table, const Uses& uses) {
    return {.columns = uses.columns,
            .limitId = keep.rows == Keep::Rows::First ? std::optional(table.id) : std::nullopt};
  }

  Uses planStep(const Join& join, const Table& table, const Uses& uses) {
    const auto middle = uses.columns.begin() + std::ssize(table.input->row->parts);
    Sides& sides = schedule_.joins[&table] = {
        .table = &table, .left = {uses.columns.begin(), middle}, .right = {middle, uses.columns.end()}};
    if (join.onlyFilters()) sides.right.resize(table.other->row->parts.size());
    sides.left.back() = sides.right.back() = true;
    return {.columns = sides.left};
  }

  /// For a Union. Sources have no input.
  Uses planStep(const auto& /*step*/, const Table& /*table*/, const Uses& uses) { return uses; }

  /// Whether the same source, which may be a pipe, is read by another step or in a loop.
  [[nodiscard]] bool hasTwin(const Table& table) const {
    const auto sourceOf = [](const Table& each) {
      const auto* files = std::get_if<ReadFiles>(&each.step);
      return files == nullptr ? std::string() : files->source;
    };
    return table.loopDepth > 0 || std::ranges::count(plan_.tables, sourceOf(table), sourceOf) > 1;
  }

  /// Gives the columns that go into the shuffle.
  Columns planShuffle(const Table& table) {
    Shuffle& shuffle = schedule_.shuffles[&table] = {.table = &table, .trial = trials_[&table]};
    const Reduce& step = shuffle.step();
    auto fold = shuffle.trial == nullptr ? deriveFold(program_, step, *step.reducer)
                                         : std::unexpected("its combiner is not proved, and is tried on whole groups");
    if (fold) {
      shuffle.fold = std::move(*fold);
    } else {
      shuffle.obstacle = fold.error();
    }
    shuffle.rowColumns = columnsRead(shuffle.fold ? *shuffle.fold->update : *step.reducer);
    if (shuffle.trial != nullptr) include(shuffle.rowColumns, columnsRead(*shuffle.trial));
    Columns columns = shuffle.rowColumns;
    for (const std::size_t column : step.group) columns[column] = true;
    for (const SortColumn& sort : step.sort) columns[sort.column] = columns[sort.column] || !shuffle.fold;
    return columns;
  }

  /// Adds the stage that takes the rows of `last` to `destination`, after those that it needs.
  const Stage* addStage(const Table& last, decltype(Stage::destination) destination, const Columns& columns) {
    Stage stage{.destination = destination};
    const auto* kept = std::get_if<const Kept*>(&destination);
    stage.flow = kept != nullptr ? flowThrough(last, columns, stage) : flowOf(last, columns, stage);
    return &schedule_.stages.emplace_back(std::move(stage));
  }

  Flow flowOf(const Table& table, const Columns& columns, Stage& stage) {
    const auto kept = schedule_.kept.find(&table);
    if (kept == schedule_.kept.end()) return flowThrough(table, columns, stage);
    if (!is<Stored>(table)) {
      const Stage*& filler = fillers_[&table];
      if (filler == nullptr) filler = addStage(table, &kept->second, kept->second.columns);
      stage.needs.push_back(filler);
    }
    return {.step = &kept->second};
  }

  /// The flow that computes the table, whether or not that is then kept.
  Flow flowThrough(const Table& table, const Columns& columns, Stage& stage) {
    if (table.input == nullptr)
      return {.step = Scan{.table = &table, .columns = columns, .ignoresOrder = uses_.at(&table).ignoresOrder}};
    const Columns& input = inputColumns_.at(&table);
    const auto after = [&](const auto* barrier) {
      stage.needs.push_back(addStage(*table.input, barrier, input));
      return Flow{.step = barrier};
    };
    if (is<Reduce>(table)) return after(&schedule_.shuffles.at(&table));
    if (schedule_.sortings.contains(&table)) return after(&schedule_.sortings.at(&table));

    Flow before = flowOf(*table.input, input, stage);
    if (is<Sort>(table) || is<Keep>(table)) return before;
    auto* scan = std::get_if<Scan>(&before.step);
    if (is<Sieve>(table) && scan != nullptr && is<ReadFiles>(*scan->table) && scan->sieve == nullptr) {
      scan->sieve = &table;
      scan->sieveColumns = columnsRead(*blockOf(table));
      return before;
    }
    Flow flow{.step = &table};
    flow.inputs.push_back(std::move(before));
    if (is<Union>(table)) flow.inputs.push_back(flowOf(*table.other, input, stage));
    if (is<Join>(table)) {
      const Sides& sides = schedule_.joins.at(&table);
      flow.step = &sides;
      stage.needs.push_back(addStage(*table.other, &sides, sides.right));
    }
    return flow;
  }

  tree::Program& program_;
  const Plan& plan_;
  Diagnostics& diagnostics_;
  Schedule schedule_;
  std::set<const Table*> costly_;
  std::map<const Table*, Uses> uses_;
  std::map<const Table*, const Stage*> fillers_;
  std::map<const Table*, Columns> inputColumns_;
  std::map<const Table*, tree::Function*> trials_;
};

}  // namespace

Schedule schedule(tree::Program& program, const Plan& plan, Diagnostics& diagnostics) {
  return Scheduler(program, plan, diagnostics).run();
}

}  // namespace millrace::optimize
