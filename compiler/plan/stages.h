#pragma once

// How the plan runs. A stage is one fused loop from each of its sources, through row-wise steps, to its destination.

#include <functional>
#include <map>
#include <set>

#include "compiler/plan/plan.h"

namespace millrace::plan {

/// For each column of a row, whether anything reads it. Rows keep their type, with zeros in the other columns.
using Columns = std::vector<bool>;

/// A reducer split into a part that sees each row and a part that sees each key.
struct Fold {
  std::vector<tree::Accumulator*> accumulators;
  /// `(row)`
  tree::Function* update;
  /// `(key)`
  tree::Function* finish;
};

/// How rows get to the reducer of `table`.
struct Shuffle {
  const Table* table;
  /// Without one, every row goes through the range shuffle.
  std::optional<Fold> fold;
  /// Why it has no fold.
  std::string obstacle;
  /// The check of a combiner that could not be proved, or null.
  tree::Function* trial = nullptr;
  /// What the reducer reads from `rows`.
  Columns rowColumns;

  [[nodiscard]] const Reduce& step() const { return std::get<Reduce>(table->step); }
  [[nodiscard]] Type keyType() const { return step().reducer->parameters.front()->type; }
};

/// How rows get into the order of a Sort.
struct Sorting {
  const Table* table;
  Columns columns;
  /// The id of the limit that says how many rows are wanted, if not all are.
  std::optional<std::int64_t> limitId;

  [[nodiscard]] const Sort& step() const { return std::get<Sort>(table->step); }
};

/// What a Join needs of its two inputs.
struct Sides {
  const Table* table;
  Columns left;
  Columns right;

  [[nodiscard]] const Join& step() const { return std::get<Join>(table->step); }
};

/// A table that is computed once and kept: its step asks for that, or to compute it again would be slow or would show.
struct Kept {
  const Table* table;
  Columns columns;
};

struct Scan {
  const Table* table;
  Columns columns;
  /// Nothing can tell what order its rows come in.
  bool ignoresOrder = false;
  /// A Sieve that is applied as the fields are parsed, or null, and the columns that it needs.
  const Table* sieve = nullptr;
  Columns sieveColumns;
  /// Null, or `(least, greatest, knowledge…)`, as rt::Feed::mayMatch: two rows, and an int for each column in use.
  tree::Function* mayMatch = nullptr;
  /// Those of the two rows that it reads.
  Columns boundColumns;
  /// Null, or `()`, as rt::Feed::giveConditions.
  tree::Function* giveConditions = nullptr;
};

/// A look-up in a join's table or in a global set or dict, whose key is some columns of a row: one, or a tuple of them.
struct LookUp {
  std::variant<const Sides*, const tree::Variable*> table;
  std::vector<std::size_t> columns;

  bool operator==(const LookUp&) const = default;
};

/// How rows reach a point in a stage: from a source, or through a Map, Sieve, Union or Join from the flows before it.
struct Flow {
  std::variant<Scan, const Shuffle*, const Sorting*, const Kept*, const Sides*, const Table*> step;
  std::vector<Flow> inputs;
  /// For a source: look-ups further on whose keys its rows hold already, so that their memory can be fetched early.
  std::vector<LookUp> lookUps;
};

struct Stage {
  Flow flow;
  /// Sides stands for the right side.
  std::variant<const Sink*, const Shuffle*, const Sorting*, const Kept*, const Sides*> destination;
  /// These run first. One that fills a Kept is skipped, with all that it needs, if that is already filled.
  std::vector<const Stage*> needs;
};

/// Visits `flow` and all the flows before it, in the order of their rows.
void forEachFlow(const Flow& flow, const std::function<void(const Flow&)>& visit);
/// The mapper, test or reducer of a table, or null.
[[nodiscard]] tree::Function* blockOf(const Table& table);
/// The functions that a stage runs.
[[nodiscard]] std::vector<tree::Function*> blocksOf(const Stage& stage);
/// Visits the nodes of those, and of all that they call.
void walkStage(const Stage& stage, const std::function<void(tree::Node&)>& visit);
[[nodiscard]] std::vector<const tree::Variable*> globalsReadBy(const Stage& stage);

struct Schedule {
  std::map<const Table*, Shuffle> shuffles;
  std::map<const Table*, Sorting> sortings;
  std::map<const Table*, Sides> joins;
  std::map<const Table*, Kept> kept;
  /// Sources that are scanned more than once.
  std::set<const Table*> rescanned;
  /// Each after those that it needs.
  std::deque<Stage> stages;
  std::map<const Sink*, const Stage*> lastStages;
};

}  // namespace millrace::plan
