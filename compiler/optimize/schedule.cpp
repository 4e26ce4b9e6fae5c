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

tree::Function* blockOf(const Table& table) {
  if (const auto* map = std::get_if<Map>(&table.step)) return map->mapper;
  const auto* reduce = std::get_if<Reduce>(&table.step);
  return reduce == nullptr ? nullptr : reduce->reducer;
}

class Scheduler {
 public:
  Scheduler(tree::Program& program, const Plan& plan, Diagnostics& diagnostics)
      : program_(program), plan_(plan), diagnostics_(diagnostics) {}

  Schedule run() && {
    // Before pruning, so that whether a combiner is accepted does not depend on what is done with its table.
    for (const Table& table : plan_.tables) checkCombiner(table);
    for (const Sink& sink : plan_.sinks) {
      use(*sink.input, Columns(sink.input->row->parts.size(), true), sink.loopDepth > sink.input->loopDepth);
    }
    // From the sinks back, so that all of a table's users are known when its turn comes.
    for (const Table& table : std::views::reverse(plan_.tables)) {
      if (uses_.contains(&table)) planTable(table);
    }
    for (const Sink& sink : plan_.sinks) {
      std::vector<Stage>& stages = schedule_.stages[&sink];
      addStages(*sink.input, &sink, Columns(sink.input->row->parts.size(), true), stages);
    }
    return std::move(schedule_);
  }

 private:
  struct Uses {
    /// By all of them together.
    Columns columns;
    bool isRepeated = false;
  };

  void checkCombiner(const Table& table) {
    const auto* step = std::get_if<Reduce>(&table.step);
    if (step == nullptr || !step->combiner) return;
    const Combiner& combiner = *step->combiner;
    const auto proof = proveCombiner(program_, *step, *combiner.block);
    if (proof) return;
    trials_[&table] = combiner.trial;
    if (combiner.trial != nullptr) return;
    diagnostics_
        .error(combiner.use, "the combiner `" + combiner.block->name + "` might change the answer: " + proof.error())
        .label(combiner.block->span, "declared here")
        .hint("leave out `combiner=`: wherever the reducer is a fold, the compiler derives a safe one")
        .hint("or, if you are sure of it, mark it `@associative`, and it will be tried on real groups");
  }

  void use(const Table& table, const Columns& columns, bool isRepeated) {
    const auto [known, isFirst] = uses_.try_emplace(&table);
    include(known->second.columns, columns);
    known->second.isRepeated = known->second.isRepeated || isRepeated || !isFirst;
  }

  void planTable(const Table& table) {
    const Uses uses = uses_.at(&table);
    tree::Function* block = blockOf(table);
    if (block == nullptr) {
      if (uses.isRepeated || hasTwin(table)) schedule_.rescanned.insert(&table);
      return;
    }
    pruneEmits(program_, *block, uses.columns);
    const bool isKept = uses.isRepeated && tree::prints(block->body);
    if (isKept) schedule_.kept[&table] = {.table = &table, .columns = uses.columns};
    const Columns& input = inputColumns_[&table] =
        std::holds_alternative<Map>(table.step) ? columnsRead(*block) : planShuffle(table);
    use(*table.input, input, (uses.isRepeated && !isKept) || table.loopDepth > table.input->loopDepth);
  }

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

  /// Adds the stage that takes `last` to `destination`, after those that it needs.
  void addStages(const Table& last, decltype(Stage::destination) destination, Columns columns,
                 std::vector<Stage>& stages) {
    Stage stage{.destination = destination};
    for (const Table* table = &last;; table = table->input) {
      const auto kept = schedule_.kept.find(table);
      if (kept != schedule_.kept.end() && destination != decltype(destination)(&kept->second)) {
        addStages(*table, &kept->second, kept->second.columns, stages);
        stage.source = &kept->second;
      } else if (std::holds_alternative<Map>(table->step)) {
        stage.mappers.insert(stage.mappers.begin(), table);
        columns = inputColumns_.at(table);
        continue;
      } else if (std::holds_alternative<Reduce>(table->step)) {
        addStages(*table->input, &schedule_.shuffles.at(table), inputColumns_.at(table), stages);
        stage.source = &schedule_.shuffles.at(table);
      } else {
        stage.source = Scan{.table = table, .columns = columns};
      }
      break;
    }
    stages.push_back(std::move(stage));
  }

  tree::Program& program_;
  const Plan& plan_;
  Diagnostics& diagnostics_;
  Schedule schedule_;
  std::map<const Table*, Uses> uses_;
  std::map<const Table*, Columns> inputColumns_;
  std::map<const Table*, tree::Function*> trials_;
};

}  // namespace

Schedule schedule(tree::Program& program, const Plan& plan, Diagnostics& diagnostics) {
  return Scheduler(program, plan, diagnostics).run();
}

}  // namespace millrace::optimize
