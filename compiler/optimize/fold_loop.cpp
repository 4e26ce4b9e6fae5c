#include "compiler/optimize/fold_loop.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "compiler/tree/inspect.h"

namespace millrace::optimize {

using namespace tree;

namespace {

bool isBoolean(const Node* node, bool value) {
  return node->is<Constant>() && *node->as<Constant>() == Constant{value};
}

Relation mirrored(Relation relation) {
  static const std::map<Relation, Relation> kMirror{{Relation::Less, Relation::Greater},
                                                    {Relation::Greater, Relation::Less},
                                                    {Relation::LessEqual, Relation::GreaterEqual},
                                                    {Relation::GreaterEqual, Relation::LessEqual}};
  return kMirror.at(relation);
}

class UpdateRewriter {
 public:
  UpdateRewriter(const Make& make, Node* body) : make_(make) {
    walk(body, [&](const Node& node) {
      if (const auto* let = node.as<Let>()) inner_.insert(let->variable);
    });
    walk(body, [&](Node& node) {
      if (node.is<Assign>()) rewriteAssignment(node);
      if (node.is<If>() && node.operands[2]->is<Zero>() && node.type->is(Kind::Unit)) rewriteContest(node);
    });
  }

  std::vector<Node*> settlements() && { return std::move(settlements_); }

 private:
  /// Makes a statement that applies the accumulator's result, given a way to read that.
  using Replay = std::function<Node*(const std::function<Node*()>& result)>;

  /// The variable from outside the loop that `node` reads, if a fold's state could stand in for it.
  [[nodiscard]] Variable* outerVariable(const Node* node) const {
    const auto* read = node->as<Read>();
    if (read == nullptr || !read->variable->isMutable || inner_.contains(read->variable)) return nullptr;
    const Type type = read->variable->type;
    return types::isOrdered(type) && !type->contains(Kind::List) ? read->variable : nullptr;
  }

  /// Updates of one variable share an accumulator. Null if they are not all of one shape.
  Accumulator* accumulatorFor(const Accumulator& wanted, const Replay& replay) {
    for (const Variable* target : wanted.targets) {
      const auto known = accumulators_.find(target);
      if (known == accumulators_.end()) continue;
      Accumulator* earlier = known->second;
      const bool isAlike =
          earlier->kind == wanted.kind && earlier->type == wanted.type && wanted.kind != Accumulator::Kind::Best;
      return isAlike ? earlier : nullptr;
    }
    Accumulator* accumulator = make_.accumulator(wanted);
    for (const Variable* target : wanted.targets) accumulators_[target] = accumulator;
    Variable* result = make_.variable("", accumulator->resultType());
    Node* apply = replay([&] { return make_.unwrap(make_.read(result)); });
    Node* statement = make_.block({make_.let(result, make_.node(Result{accumulator}, result->type)),
                                   make_.choose(make_.isNull(make_.read(result)), make_.nothing(), apply)});
    settlements_.push_back(make_.statement(Settle{accumulator}, {statement}));
    return accumulator;
  }

  void replace(Node& statement, Accumulator* accumulator, Node* value) const {
    if (accumulator != nullptr) statement = *make_.statement(Accumulate{accumulator}, {value});
  }

  void rewriteAssignment(Node& assign) {
    Variable* target = outerVariable(assign.operands[0]);
    if (target == nullptr) return;
    Node* value = assign.operands[1];
    if (value->is<Extreme>()) {
      rewriteExtreme(assign, target);
    } else if (!mentions(value, target)) {
      Node* last = make_.tuple({value});
      const Accumulator wanted{.kind = Accumulator::Kind::Last, .type = last->type, .targets = {target}};
      const Replay replay = [&](const auto& result) {
        return make_.assign(make_.read(target), make_.field(result(), 0));
      };
      replace(assign, accumulatorFor(wanted, replay), last);
    } else if (value->is<If>() && value->operands[0]->reads(target) && !canFail(value)) {
      // `seen = seen or c` is `if c { seen = true }`, and likewise for `and`.
      const bool isOr = isBoolean(value->operands[1], true);
      if (!isOr && !isBoolean(value->operands[2], false)) return;
      Node* condition = isOr ? value->operands[2] : make_.negation(value->operands[1]);
      assign = *make_.when(condition, make_.assign(make_.read(target), make_.boolean(isOr)));
    }
  }

  /// `low = min(low, x)`
  void rewriteExtreme(Node& assign, Variable* target) {
    const Node* extreme = assign.operands[1];
    const std::size_t side = extreme->operands[0]->reads(target) ? 1 : 0;
    if (!extreme->operands[1 - side]->reads(target)) return;
    Node* value = extreme->operands[side];
    // Inside a tuple 0.0 and -0.0 tie, so it matters which came first.
    const bool needsOrder = !value->type->is(Kind::Float) && value->type->contains(Kind::Float);
    if (needsOrder && side == 0) return;
    const bool isGreatest = extreme->as<Extreme>()->isGreatest;
    if (needsOrder) value = make_.tuple({value});
    using enum Accumulator::Kind;
    const Accumulator wanted{.kind = needsOrder ? Best : (isGreatest ? Greatest : Least),
                             .type = value->type,
                             .relation = isGreatest ? Relation::Greater : Relation::Less,
                             .targets = {target}};
    const Replay replay = [&](const auto& result) {
      Node* again = make_.clone(&assign);
      again->operands[1]->operands[side] = needsOrder ? make_.field(result(), 0) : result();
      return again;
    };
    replace(assign, accumulatorFor(wanted, replay), value);
  }

  /// `if x < low { low = x; who = name }`, perhaps with `low is null or` or another condition in front.
  void rewriteContest(Node& branch) {
    Node* condition = branch.operands[0];
    if (condition->is<If>() && isBoolean(condition->operands[2], false)) {
      branch = *make_.when(condition->operands[0], make_.when(condition->operands[1], branch.operands[1]));
      return;
    }
    const bool startsNull =
        condition->is<If>() && condition->operands[0]->is<IsNull>() && isBoolean(condition->operands[1], true);
    const Node* comparison = startsNull ? condition->operands[2] : condition;
    const auto* compare = comparison->as<Compare>();
    if (compare == nullptr || compare->relation <= Relation::NotEqual || !branch.operands[1]->is<Do>()) return;
    const std::size_t side = outerVariable(comparison->operands[1]) != nullptr ? 0 : 1;
    Variable* leader = outerVariable(comparison->operands[1 - side]);
    Node* score = comparison->operands[side];
    const bool canBeUnordered = score->type->is(Kind::Optional) || score->type->is(Kind::Float);
    if (leader == nullptr || hasEffects(score)) return;
    if (startsNull && (canBeUnordered || !condition->operands[0]->operands[0]->reads(leader))) return;

    Variable* scored = make_.variable("", score->type);
    std::vector<Node*> values{make_.unwrap(make_.read(scored))};
    std::vector<Variable*> targets{leader};
    if (!collectPrizes(branch.operands[1]->operands, score, targets, values)) return;
    Node* entry = make_.tuple(values);
    const Accumulator wanted{.kind = Accumulator::Kind::Best,
                             .type = entry->type,
                             .relation = side == 0 ? compare->relation : mirrored(compare->relation),
                             .targets = targets};
    Accumulator* accumulator = accumulatorFor(wanted, [&](const auto& result) {
      Node* test = make_.clone(condition);
      (startsNull ? test->operands[2] : test)->operands[side] = make_.field(result(), 0);
      std::vector<Node*> assignments;
      for (std::size_t i = 0; i < targets.size(); ++i) {
        Node* value = make_.field(result(), i);
        assignments.push_back(
            make_.assign(make_.read(targets[i]), value->type == targets[i]->type ? value : make_.wrap(value)));
      }
      return make_.when(test, make_.block(std::move(assignments)));
    });
    if (accumulator == nullptr) return;
    Node* enter = make_.statement(Accumulate{accumulator}, {entry});
    // Null and NaN never win, and they alone are not at most themselves.
    Node* isOrdered =
        make_.node(Compare{Relation::LessEqual}, types::boolean(), {make_.read(scored), make_.read(scored)});
    branch = *make_.block({make_.let(scored, score), canBeUnordered ? make_.when(isOrdered, enter) : enter});
  }

  /// Adds what the winning row sets besides its score. These are now worked out for every row, so they must not fail.
  bool collectPrizes(const std::vector<Node*>& statements, Node* score, std::vector<Variable*>& targets,
                     std::vector<Node*>& values) const {
    bool setsLeader = false;
    for (const Node* statement : statements) {
      Variable* target = statement->is<Assign>() ? outerVariable(statement->operands[0]) : nullptr;
      if (target == nullptr) return false;
      Node* value = statement->operands[1];
      if (target == targets.front() && isSame(withoutNullChecks(value), withoutNullChecks(score))) {
        setsLeader = true;
      } else if (std::ranges::contains(targets, target) || canFail(value) || hasEffects(value)) {
        return false;
      } else {
        targets.push_back(target);
        values.push_back(value);
      }
    }
    return setsLeader;
  }

  Make make_;
  std::set<const Variable*> inner_;
  std::map<const Variable*, Accumulator*> accumulators_;
  std::vector<Node*> settlements_;
};

}  // namespace

std::vector<Node*> accumulateUpdates(const Make& make, Node* body) { return UpdateRewriter(make, body).settlements(); }

}  // namespace millrace::optimize
