#pragma once

// How the plan runs. A stage is one fused loop: a source, mappers and a destination.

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

/// A table that is computed once and kept, because computing it again would repeat its effects.
struct Kept {
  const Table* table;
  Columns columns;
};

struct Scan {
  const Table* table;
  Columns columns;
};

struct Stage {
  std::variant<Scan, const Shuffle*, const Kept*> source;
  std::vector<const Table*> mappers;
  std::variant<const Sink*, const Shuffle*, const Kept*> destination;
};

/// The functions that a stage runs.
[[nodiscard]] std::vector<tree::Function*> blocksOf(const Stage& stage);

struct Schedule {
  std::map<const Table*, Shuffle> shuffles;
  std::map<const Table*, Kept> kept;
  /// Sources that are scanned more than once.
  std::set<const Table*> rescanned;
  /// In running order. Those up to one that fills a Kept are skipped if it is already filled.
  std::map<const Sink*, std::vector<Stage>> stages;
};

}  // namespace millrace::plan
