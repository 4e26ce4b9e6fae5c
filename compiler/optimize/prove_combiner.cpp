#include "compiler/optimize/prove_combiner.h"

#include <algorithm>
#include <format>
#include <limits>

#include "compiler/optimize/derive_fold.h"
#include "compiler/optimize/fold_summary.h"
#include "compiler/plan/explain.h"
#include "compiler/tree/inspect.h"

namespace millrace::optimize {

using namespace tree;

namespace {

/// Whether starting from `start` is the same as starting from nothing.
bool isNeutral(const Accumulator& accumulator, const Node& start) {
  using enum Accumulator::Kind;
  if (start.is<Zero>()) return accumulator.kind != Best;
  const Constant& value = *start.as<Constant>();
  if (accumulator.kind == Sum) return value == Constant{std::int64_t{0}} || value == Constant{0.0};
  const bool seeksLeast =
      accumulator.kind == Least || (accumulator.kind == Best && accumulator.relation <= Relation::LessEqual);
  using Int = std::numeric_limits<std::int64_t>;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return value == Constant{seeksLeast ? Int::max() : Int::min()} ||
         value == Constant{seeksLeast ? kInfinity : -kInfinity};
}

/// Whether the values that the combiner's variables start with, which it may emit, cannot show in the answer.
bool startsHarmlessly(const Accumulator& accumulator, const AccumulatorSummary& combiner,
                      const AccumulatorSummary& reducer) {
  using enum Accumulator::Kind;
  if (accumulator.kind == First || accumulator.kind == Last) return true;
  if (combiner.starts.empty() || std::ranges::contains(combiner.starts, nullptr)) return false;
  if (combiner.starts.size() == 1 && isNeutral(accumulator, *combiner.starts.front())) return true;
  // Meeting its own starting value again changes neither a minimum nor a maximum.
  const bool isStrict = accumulator.relation == Relation::Less || accumulator.relation == Relation::Greater;
  const bool sharesStart = !reducer.starts.empty() && reducer.starts.front() != nullptr &&
                           isSame(combiner.starts.front(), reducer.starts.front());
  return accumulator.kind != Sum && sharesStart && (isStrict || combiner.starts.size() == 1);
}

bool isPutBack(const Accumulator& wanted, const AccumulatorSummary& use, const FoldSummary& combiner,
               const std::vector<Symbol>& row) {
  const Accumulator* given = row[use.columns.front()].accumulator;
  if (given == nullptr || given->kind != wanted.kind || given->relation != wanted.relation) return false;
  const AccumulatorSummary& source = combiner.accumulators.at(given);
  for (std::size_t i = 0; i < use.columns.size(); ++i) {
    if (row[use.columns[i]].accumulator != given || row[use.columns[i]].index != i) return false;
  }
  return source.columns == use.columns && startsHarmlessly(*given, source, use);
}

}  // namespace

std::expected<void, std::string> proveCombiner(Program& program, const plan::Reduce& step, const Function& combiner) {
  const auto combinerFold = deriveFold(program, step, combiner);
  if (!combinerFold) return std::unexpected("it is not a fold: " + combinerFold.error());
  const auto reducerFold = deriveFold(program, step, *step.reducer);
  if (!reducerFold) return std::unexpected("the reducer is not a fold: " + reducerFold.error());

  const FoldSummary combined = summarize(*combinerFold);
  if (!combined.row) return std::unexpected("it does not always emit exactly one row");
  const std::vector<std::string>& names = combiner.parameters.back()->type->item()->names;
  for (std::size_t i = 0; i < step.group.size(); ++i) {
    const Symbol& field = (*combined.row)[step.group[i]];
    if (field.kind != Symbol::Kind::KeyField || field.index != i) {
      return std::unexpected(std::format("it must emit `key.{0}` as `{0}`", names[step.group[i]]));
    }
  }
  const FoldSummary reduced = summarize(*reducerFold);
  for (const Accumulator* accumulator : reducerFold->accumulators) {
    const AccumulatorSummary& use = reduced.accumulators.at(accumulator);
    if (accumulator->kind == Accumulator::Kind::Count)
      return std::unexpected("the reducer counts rows, and a combiner makes them fewer");
    if (use.columns.empty()) {
      return std::unexpected(
          std::format("the reducer takes a {} of something other than a plain column", plan::describe(*accumulator)));
    }
    if (!isPutBack(*accumulator, use, combined, *combined.row)) {
      return std::unexpected(
          std::format("the reducer takes the {0} of `{1}`, so the combiner must emit the {0} of `{1}` in that column",
                      plan::describe(*accumulator), names[use.columns.front()]));
    }
  }
  return {};
}

}  // namespace millrace::optimize
