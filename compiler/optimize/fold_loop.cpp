#include "compiler/optimize/fold_loop.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "compiler/tree/inspect.h"

namespace millrace::optimize {

using namespace tree;

namespace {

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
    return read->variable->type->holdsContainer() ? nullptr : read->variable;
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
    Accumulator* accumulator = addAccumulator(wanted, replay);
    for (const Variable* target : wanted.targets) accumulators_[target] = accumulator;
    return accumulator;
  }

  Accumulator* addAccumulator(const Accumulator& wanted, const Replay& replay) {
    Accumulator* accumulator = make_.accumulator(wanted);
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
    if ((isOr(*value) || isAnd(*value)) && target->type->is(Kind::Bool) && !canFail(value) && !hasEffects(value)) {
      // `seen or c` is the greater of the two, and `all and c` the lesser.
      const bool isGreatest = isOr(*value);
      *value = *make_.node(Extreme{isGreatest}, value->type, {value->operands[0], value->operands[isGreatest ? 2 : 1]});
    }
    if (!mentions(value, target)) {
      Node* last = make_.tuple({value});
      const Accumulator wanted{.kind = Accumulator::Kind::Last, .type = last->type, .targets = {target}};
      const Replay replay = [&](const auto& result) {
        return make_.assign(make_.read(target), make_.field(result(), 0));
      };
      replace(assign, accumulatorFor(wanted, replay), last);
    } else if (value->is<Extreme>()) {
      rewriteExtreme(assign, target);
    } else if (value->is<Coalesce>() && value->operands[1]->reads(target)) {
      // `last = x ?? last` is `if x is not null { last = x }`.
      Variable* given = make_.variable("", value->operands[0]->type);
      Node* present = given->type == target->type ? make_.read(given) : make_.unwrap(make_.read(given));
      assign = *make_.block(
          {make_.let(given, value->operands[0]),
           make_.choose(make_.isNull(make_.read(given)), make_.nothing(), make_.assign(make_.read(target), present))});
    }
  }

  /// `low = min(low, x)`
  void rewriteExtreme(Node& assign, Variable* target) {
    Node* extreme = assign.operands[1];
    const bool isGreatest = extreme->as<Extreme>()->isGreatest;
    // `min(low, a, b)` is `min(low, min(a, b))`.
    for (Node* inner = extreme->operands[0];
         inner->is<Extreme>() && inner->as<Extreme>()->isGreatest == isGreatest && !inner->type->is(Kind::Optional);
         inner = extreme->operands[0]) {
      extreme->operands = {inner->operands[0],
                           make_.node(extreme->op, extreme->type, {inner->operands[1], extreme->operands[1]})};
    }
    const std::size_t side = extreme->operands[0]->reads(target) ? 1 : 0;
    Node* value = extreme->operands[side];
    if (!extreme->operands[1 - side]->reads(target) || value->type->is(Kind::Optional)) return;
    Accumulator wanted{.kind = isGreatest ? Accumulator::Kind::Greatest : Accumulator::Kind::Least,
                       .startsNull = extreme->as<Extreme>()->startsNull,
                       .targets = {target}};
    // Inside a tuple 0.0 and -0.0 tie, so it matters which came first.
    if (!value->type->is(Kind::Float) && value->type->contains(Kind::Float)) {
      if (side == 0) return;
      value = make_.tuple({value});
      wanted.kind = Accumulator::Kind::Best;
      wanted.relation = isGreatest ? Relation::Greater : Relation::Less;
    }
    wanted.type = value->type;
    const Replay replay = [&](const auto& result) {
      Node* again = make_.clone(&assign);
      again->operands[1]->operands[side] = wanted.dependsOnOrder() ? make_.field(result(), 0) : result();
      return again;
    };
    replace(assign, accumulatorFor(wanted, replay), value);
  }

  /// `if x < low { low = x; who = name }`, perhaps with `low is null or` or another condition in front.
  void rewriteContest(Node& branch) {
    Node* condition = branch.operands[0];
    if (isAnd(*condition)) {
      branch = *make_.when(condition->operands[0], make_.when(condition->operands[1], branch.operands[1]));
      return;
    }
    const bool startsNull = isOr(*condition) && condition->operands[0]->is<IsNull>();
    const Node* comparison = startsNull ? condition->operands[2] : condition;
    const auto* compare = comparison->as<Compare>();
    if (compare == nullptr || compare->relation <= Relation::NotEqual || !branch.operands[1]->is<Do>()) return;
    const std::size_t side = outerVariable(comparison->operands[1]) != nullptr ? 0 : 1;
    Variable* leader = outerVariable(comparison->operands[1 - side]);
    Node* score = comparison->operands[side];
    if (leader == nullptr || hasEffects(score) || accumulators_.contains(leader)) return;
    if (startsNull && !condition->operands[0]->operands[0]->reads(leader)) return;

    Variable* scored = make_.variable("", score->type);
    std::vector<Node*> values{make_.unwrap(make_.read(scored))};
    Accumulator wanted{.kind = Accumulator::Kind::Best,
                       .relation = side == 0 ? compare->relation : mirrored(compare->relation),
                       .startsNull = startsNull,
                       .targets = {leader}};
    if (!collectPrizes(branch.operands[1]->operands, score, wanted.targets, values)) return;
    // While the leader is null, even a row whose score is null takes the prizes.
    if (startsNull && score->type->is(Kind::Optional) && values.size() > 1) return;
    Node* entry = make_.tuple(values);
    wanted.type = entry->type;
    const Replay replay = [&](const auto& result) {
      Node* test = make_.clone(condition);
      (startsNull ? test->operands[2] : test)->operands[side] = make_.field(result(), 0);
      return make_.when(test, assignAll(wanted.targets, result));
    };
    branch = *make_.block({make_.let(scored, score), enterContest(wanted, replay, entry, scored)});
  }

  Node* assignAll(const std::vector<Variable*>& targets, const std::function<Node*()>& values) const {
    std::vector<Node*> assignments;
    for (std::size_t i = 0; i < targets.size(); ++i) {
      Node* value = make_.field(values(), i);
      assignments.push_back(
          make_.assign(make_.read(targets[i]), value->type == targets[i]->type ? value : make_.wrap(value)));
    }
    return make_.block(std::move(assignments));
  }

  Node* enterContest(const Accumulator& best, const Replay& replay, Node* entry, Variable* score) {
    const bool isFloat = types::present(score->type)->is(Kind::Float);
    std::vector<Node*> statements;
    if (best.startsNull && isFloat) {
      // A NaN never wins, but one that comes first is taken, and is then never beaten.
      Accumulator* first =
          addAccumulator({.kind = Accumulator::Kind::First, .type = best.type, .targets = best.targets}, replay);
      statements.push_back(make_.choose(make_.isNull(make_.wrap(make_.read(score))), make_.nothing(),
                                        make_.statement(Accumulate{first}, {make_.clone(entry)})));
    }
    Accumulator* accumulator = addAccumulator(best, replay);
    for (const Variable* target : best.targets) accumulators_[target] = accumulator;
    Node* enter = make_.statement(Accumulate{accumulator}, {entry});
    // Null and NaN alone are not at most themselves.
    Node* isOrdered = make_.compare(Relation::LessEqual, make_.read(score), make_.read(score));
    statements.push_back(isFloat || score->type->is(Kind::Optional) ? make_.when(isOrdered, enter) : enter);
    return make_.block(std::move(statements));
  }

  /// Adds what the winning row sets besides its score. These are now worked out for every row, so they must not fail.
  bool collectPrizes(const std::vector<Node*>& statements, Node* score, std::vector<Variable*>& targets,
                     std::vector<Node*>& values) const {
    bool setsLeader = false;
    for (const Node* statement : statements) {
      Variable* target = statement->is<Assign>() ? outerVariable(statement->operands[0]) : nullptr;
      if (target == nullptr || accumulators_.contains(target)) return false;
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
