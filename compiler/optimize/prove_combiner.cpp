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

using enum Accumulator::Kind;

/// Whether starting from the literal `start` is the same as starting from nothing.
bool isNeutral(const Accumulator& accumulator, const Node& start) {
  if (accumulator.kind == Sum) return isZero(start);
  if (start.is<Zero>()) return accumulator.startsNull;
  // Decimals go beyond the units that a Constant can hold.
  if (start.type->is(millrace::Kind::Decimal)) return false;
  const Constant& value = *start.as<Constant>();
  const bool seeksLeast =
      accumulator.kind == Least || (accumulator.kind == Best && accumulator.relation <= Relation::LessEqual);
  using Int = std::numeric_limits<std::int64_t>;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  // To `min`, NaN lies above infinity.
  if (value == Constant{seeksLeast ? kInfinity : -kInfinity}) return accumulator.kind != Least;
  return value == Constant{seeksLeast ? Int::max() : Int::min()} || value == Constant{seeksLeast};
}

/// The column that `symbol` is the first or last value of.
std::optional<std::size_t> endOfColumn(const Symbol& symbol, const FoldSummary& fold) {
  const Accumulator* end = symbol.accumulator;
  if (end == nullptr || (end->kind != First && end->kind != Last)) return std::nullopt;
  const std::vector<std::size_t>& columns = fold.accumulators.at(end).columns;
  return columns.empty() ? std::nullopt : std::optional(columns[symbol.index]);
}

/// Whether a minimum or maximum starts from one of the values that it is of, as in `var low = rows.first().x`.
bool startsFromItsColumn(const Accumulator& accumulator, const FoldSummary& fold) {
  const AccumulatorSummary& use = fold.accumulators.at(&accumulator);
  if (use.starts.size() != 1 || use.columns.size() != 1 || endOfColumn(use.starts.front(), fold) != use.columns.front())
    return false;
  // A loop that compares with `<` never lets go of a NaN or a null that it started from.
  const Type start = use.starts.front().accumulator->type;
  const bool canStick = start->contains(millrace::Kind::Float) || start->contains(millrace::Kind::Optional);
  return accumulator.kind == Least || accumulator.kind == Greatest || (accumulator.kind == Best && !canStick);
}

class Proof {
 public:
  Proof(const plan::Fold& combiner, const plan::Fold& reducer)
      : reducer_(reducer), combined_(summarize(combiner)), reduced_(summarize(reducer)) {}

  std::expected<SumColumns, std::string> run(const std::vector<std::size_t>& group, Type input) {
    if (!combined_.row) return std::unexpected("it does not always emit exactly one row");
    row_ = *combined_.row;
    for (std::size_t i = 0; i < group.size(); ++i) {
      const Symbol& field = row_[group[i]];
      if ((field.kind == Symbol::Kind::KeyField && field.index == i) || endOfColumn(field, combined_) == group[i])
        continue;
      return std::unexpected(std::format("it must emit `key.{0}` as `{0}`", input->names[group[i]]));
    }
    for (const Accumulator* accumulator : reducer_.accumulators) {
      const AccumulatorSummary& use = reduced_.accumulators.at(accumulator);
      const std::string summary = plan::describe(*accumulator);
      if (accumulator->kind == Count)
        return std::unexpected("the reducer counts rows, and a combiner makes them fewer");
      if (use.columns.empty())
        return std::unexpected("the reducer takes a " + summary + " of something other than a plain column");
      if (isPutBack(*accumulator, use) || isOnlyAStart(*accumulator)) continue;
      return std::unexpected(
          std::format("the reducer takes the {0} of `{1}`, so the combiner must emit the {0} of `{1}` in that column",
                      summary, input->names[use.columns.front()]));
    }
    SumColumns sums;
    for (std::size_t column = 0; column < row_.size(); ++column) {
      if (row_[column].accumulator != nullptr && row_[column].accumulator->kind == Sum) sums.insert(column);
    }
    return sums;
  }

 private:
  [[nodiscard]] bool isPutBack(const Accumulator& wanted, const AccumulatorSummary& use) const {
    const Accumulator* given = row_[use.columns.front()].accumulator;
    if (given == nullptr || given->kind != wanted.kind || given->relation != wanted.relation) return false;
    for (std::size_t i = 0; i < use.columns.size(); ++i) {
      if (row_[use.columns[i]].accumulator != given || row_[use.columns[i]].index != i) return false;
    }
    return combined_.accumulators.at(given).columns == use.columns && startsHarmlessly(*given, use);
  }

  /// Whether the values that the combiner's variables start with, which it may emit, cannot show in the answer.
  [[nodiscard]] bool startsHarmlessly(const Accumulator& given, const AccumulatorSummary& reducer) const {
    if (given.kind == First || given.kind == Last || startsFromItsColumn(given, combined_)) return true;
    const std::vector<Symbol>& starts = combined_.accumulators.at(&given).starts;
    if (starts.empty() || std::ranges::contains(starts, nullptr, &Symbol::literal)) return false;
    if (starts.size() == 1 && isNeutral(given, *starts.front().literal)) return true;
    // Meeting its own starting value again changes neither a minimum nor a maximum.
    const bool isStrict = given.relation == Relation::Less || given.relation == Relation::Greater;
    const Node* own = reducer.starts.empty() ? nullptr : reducer.starts.front().literal;
    return given.kind != Sum && own != nullptr && own->is<Constant>() && isSame(starts.front().literal, own) &&
           (isStrict || starts.size() == 1);
  }

  /// Whether the reducer's one use of a first or last value is to start the minimum or maximum of the same column.
  [[nodiscard]] bool isOnlyAStart(const Accumulator& end) const {
    const auto startsFromEnd = [&](const Accumulator* other) {
      return startsFromItsColumn(*other, reduced_) &&
             reduced_.accumulators.at(other).starts.front().accumulator == &end;
    };
    return std::ranges::count_if(reducer_.accumulators, startsFromEnd) == reduced_.accumulators.at(&end).useCount &&
           std::ranges::any_of(reducer_.accumulators, startsFromEnd);
  }

  const plan::Fold& reducer_;
  FoldSummary combined_;
  FoldSummary reduced_;
  std::vector<Symbol> row_;
};

}  // namespace

std::expected<SumColumns, std::string> proveCombiner(Program& program, const plan::Reduce& step,
                                                     const Function& combiner) {
  const auto combinerFold = deriveFold(program, step, combiner);
  if (!combinerFold) return std::unexpected("it is not a fold: " + combinerFold.error());
  const auto reducerFold = deriveFold(program, step, *step.reducer);
  if (!reducerFold) return std::unexpected("the reducer is not a fold: " + reducerFold.error());
  return Proof(*combinerFold, *reducerFold).run(step.group, combiner.parameters.back()->type->item());
}

}  // namespace millrace::optimize
