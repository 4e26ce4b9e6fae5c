#include "compiler/optimize/fold_summary.h"

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/tree/inspect.h"

namespace millrace::optimize {

using namespace tree;

namespace {

Symbol recordOf(Symbol::Kind kind, std::size_t size, const Accumulator* accumulator = nullptr) {
  Symbol record{.kind = Symbol::Kind::Record};
  for (std::size_t i = 0; i < size; ++i) record.parts.push_back({.kind = kind, .index = i, .accumulator = accumulator});
  return record;
}

/// The test that a Best accumulator's value is neither null nor NaN.
bool isOrderedTest(const Node& node) {
  const Node* condition = node.is<If>() ? node.operands[0] : nullptr;
  return condition != nullptr && condition->is<Compare>() && node.operands[1]->is<Accumulate>() &&
         condition->as<Compare>()->relation == Relation::LessEqual &&
         isSame(condition->operands[0], condition->operands[1]);
}

class Evaluator {
 public:
  FoldSummary run(const plan::Fold& fold) {
    for (const Accumulator* accumulator : fold.accumulators) summary_.accumulators[accumulator];
    call(*fold.update, Symbol::Kind::Column);
    call(*fold.finish, Symbol::Kind::KeyField);
    for (const Accumulator* accumulator : irregular_) summary_.accumulators[accumulator].columns.clear();
    if (emitCount_ != 1) summary_.row.reset();
    return std::move(summary_);
  }

 private:
  void call(const Function& function, Symbol::Kind fields) {
    const Variable* parameter = function.parameters.front();
    variables_[parameter] = recordOf(fields, parameter->type->parts.size());
    evaluate(function.body);
  }

  Symbol evaluate(Node* node) {
    if (leaving_) return {};
    if (!maybeLeft_.empty() && !node->is<Do>()) return opaque(node);
    if (isOrderedTest(*node)) return evaluate(node->operands[1]);
    if (const std::optional<std::size_t> column = columnTestedBy(*node)) {
      guard_ = column;
      evaluate(node->operands[1]);
      guard_.reset();
      return {};
    }
    const std::vector<Node*>& operands = node->operands;
    return std::visit(
        Overloaded{
            [&](const Constant&) { return Symbol{.kind = Symbol::Kind::Literal, .literal = node}; },
            [&](const Zero&) { return Symbol{.kind = Symbol::Kind::Literal, .literal = node}; },
            [&](const Read& read) { return noteUse(variables_[read.variable]); },
            [&](const Wrap&) { return evaluate(operands[0]); },
            [&](const Unwrap&) { return evaluate(operands[0]); },
            [&](const Field& field) {
              const Symbol record = evaluate(operands[0]);
              return record.kind == Symbol::Kind::Record ? record.parts[field.index] : Symbol{};
            },
            [&](const MakeRecord&) {
              Symbol record{.kind = Symbol::Kind::Record};
              for (Node* field : operands) record.parts.push_back(evaluate(field));
              return record;
            },
            [&](const Coalesce&) { return coalesce(node); },
            [&](const Let& let) {
              return let.variable->storage == Storage::Reference ? opaque(node) : set(let.variable, operands[0]);
            },
            [&](const Assign&) {
              return operands[0]->is<Read>() ? set(rootOf(operands[0]), operands[1]) : opaque(node);
            },
            [&](const Do&) {
              Symbol last;
              for (Node* statement : operands) last = evaluate(statement);
              return last;
            },
            [&](const Labelled& labelled) { return land(labelled.label, evaluate(operands[0])); },
            [&](const Leave& leave) {
              leaving_ = {leave.label, evaluate(operands[0])};
              return Symbol{};
            },
            [&](const Accumulate& update) { return accumulate(update, evaluate(operands[0])); },
            [&](const Settle& settle) {
              return settle.accumulator->targets.empty() ? opaque(node) : settleInto(settle.accumulator);
            },
            [&](const Result& result) {
              const Accumulator* end = result.accumulator;
              ++summary_.accumulators[end].useCount;
              return end->dependsOnOrder() ? recordOf(Symbol::Kind::Folded, end->type->parts.size(), end) : Symbol{};
            },
            [&](const Emit&) {
              summary_.row = evaluate(operands[0]).parts;
              ++emitCount_;
              return Symbol{};
            },
            [&](const auto&) { return opaque(node); },
        },
        node->op);
  }

  /// For `if row.x is not null { … }` around nothing but accumulating: the column.
  std::optional<std::size_t> columnTestedBy(const Node& node) {
    if (!node.is<If>() || guard_ || !node.operands[2]->is<Zero>() || !node.operands[0]->is<Arithmetic>())
      return std::nullopt;
    const Node* negation = node.operands[0];
    const bool isNegation =
        negation->as<Arithmetic>()->kind == Arithmetic::Kind::BitXor && negation->operands[1]->equals({true});
    const auto doesMore = [](const Node& each) {
      return each.is<Assign>() || each.is<Leave>() || each.is<Emit>() || each.is<Settle>();
    };
    if (!isNegation || !negation->operands[0]->is<IsNull>() || find(node.operands[1], doesMore) != nullptr)
      return std::nullopt;
    const Symbol tested = evaluate(negation->operands[0]->operands[0]);
    return tested.kind == Symbol::Kind::Column ? std::optional(tested.index) : std::nullopt;
  }

  Symbol noteUse(const Symbol& value) {
    if (value.accumulator != nullptr) ++summary_.accumulators[value.accumulator].useCount;
    for (const Symbol& part : value.parts) noteUse(part);
    return value;
  }

  Symbol set(const Variable* variable, Node* value) {
    variables_[variable] = evaluate(value);
    return {};
  }

  /// The least or greatest of a group is never null, since a group has a row.
  Symbol coalesce(Node* node) {
    const Symbol value = evaluate(node->operands[0]);
    opaque(node->operands[1]);
    // To a sum, a null that counts as zero is a column like any other.
    if (value.kind == Symbol::Kind::Column && isZero(*node->operands[1]))
      return {.kind = Symbol::Kind::ColumnOrZero, .index = value.index};
    const bool isExtreme = value.kind == Symbol::Kind::Folded && !value.accumulator->dependsOnOrder();
    return isExtreme ? value : Symbol{};
  }

  Symbol land(Label label, Symbol fellThrough) {
    if (leaving_ && leaving_->first == label) fellThrough = std::exchange(leaving_, std::nullopt)->second;
    return maybeLeft_.erase(label) != 0 ? Symbol{} : fellThrough;
  }

  Symbol accumulate(const Accumulate& update, const Symbol& value) {
    std::vector<std::size_t>& columns = summary_.accumulators[update.accumulator].columns;
    if (update.subtracts || !columns.empty()) irregular_.insert(update.accumulator);
    for (const Symbol& part : update.accumulator->dependsOnOrder() ? value.parts : std::vector{value}) {
      const bool isSum = update.accumulator->kind == Accumulator::Kind::Sum;
      if (part.kind != Symbol::Kind::Column && (!isSum || part.kind != Symbol::Kind::ColumnOrZero))
        irregular_.insert(update.accumulator);
      if (guard_ && (!isSum || guard_ != part.index)) irregular_.insert(update.accumulator);
      columns.push_back(part.index);
    }
    if (columns.empty()) irregular_.insert(update.accumulator);
    return {};
  }

  Symbol settleInto(const Accumulator* accumulator) {
    for (std::size_t i = 0; i < accumulator->targets.size(); ++i) {
      Symbol& target = variables_[accumulator->targets[i]];
      summary_.accumulators[accumulator].starts.push_back(target);
      target = {.kind = Symbol::Kind::Folded, .index = i, .accumulator = accumulator};
    }
    return {};
  }

  /// Forgets all that `code` might change, however often it runs.
  Symbol opaque(Node* code) {
    std::set<Label> inner;
    walk(code, [&](const Node& node) {
      if (const auto* read = node.as<Read>()) noteUse(variables_[read->variable]);
      if (const auto* result = node.as<Result>()) ++summary_.accumulators[result->accumulator].useCount;
      if (const Variable* changed = variableChangedBy(node)) noteUse(std::exchange(variables_[changed], {}));
      if (const auto* update = node.as<Accumulate>()) irregular_.insert(update->accumulator);
      if (const auto* labelled = node.as<Labelled>()) inner.insert(labelled->label);
      if (const auto* leave = node.as<Leave>(); leave != nullptr && !inner.contains(leave->label))
        maybeLeft_.insert(leave->label);
      if (node.is<Emit>()) emitCount_ += 2;
    });
    return {};
  }

  FoldSummary summary_;
  std::map<const Variable*, Symbol> variables_;
  std::set<const Accumulator*> irregular_;
  std::optional<std::pair<Label, Symbol>> leaving_;
  std::set<Label> maybeLeft_;
  /// The column that is known not to be null here. A sum of it alone can overlook that.
  std::optional<std::size_t> guard_;
  int emitCount_ = 0;
};

}  // namespace

bool isZero(const Node& node) { return node.equals({std::int64_t{0}}) || node.equals({0.0}); }

FoldSummary summarize(const plan::Fold& fold) { return Evaluator().run(fold); }

}  // namespace millrace::optimize
