#pragma once

// What a fold does, found by running its straight-line parts on symbols in place of values.

#include <map>
#include <optional>
#include <vector>

#include "compiler/plan/stages.h"

namespace millrace::optimize {

struct Symbol {
  enum class Kind : std::uint8_t { Unknown, Literal, Column, ColumnOrZero, KeyField, Folded, Record };
  Kind kind = Kind::Unknown;
  /// Which column, field of the key, or part of the accumulator's result.
  std::size_t index = 0;
  const tree::Accumulator* accumulator = nullptr;
  const tree::Node* literal = nullptr;
  std::vector<Symbol> parts;
};

struct AccumulatorSummary {
  /// The columns that it is given, unchanged and once for every row; empty if it is given anything else.
  std::vector<std::size_t> columns;
  /// What each of its targets held before the loop.
  std::vector<Symbol> starts;
  /// For a first or last value: how often it is taken, or read again from a variable.
  int useCount = 0;
};

struct FoldSummary {
  std::map<const tree::Accumulator*, AccumulatorSummary> accumulators;
  /// Set if it always emits exactly one row.
  std::optional<std::vector<Symbol>> row;
};

[[nodiscard]] bool isZero(const tree::Node& node);

[[nodiscard]] FoldSummary summarize(const plan::Fold& fold);

}  // namespace millrace::optimize
