#include "compiler/check/loops.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "compiler/tree/inspect.h"

namespace millrace::check {

using namespace tree;

namespace {

/// The Yield that a loop body can replace, or null.
Node* soleYield(Node* source) {
  const auto* collect = source->as<Collect>();
  if (collect == nullptr || !collect->isSelfContained || !source->type->is(Kind::List)) return nullptr;
  std::vector<Node*> yields;
  walk(source, [&](Node& node) {
    if (node.is<Yield>() && node.as<Yield>()->label == collect->label) yields.push_back(&node);
  });
  return yields.size() == 1 ? yields.front() : nullptr;
}

struct Term {
  Node* value;
  bool subtracts;
};

/// Splits a chain of `+` and `-` into `sum` itself and the other terms. False if `sum` is not added in it.
bool splitTerms(Node* value, const Variable* sum, std::vector<Term>& terms) {
  if (value->reads(sum)) return true;
  const auto* arithmetic = value->as<Arithmetic>();
  if (arithmetic == nullptr || arithmetic->kind > Arithmetic::Kind::Subtract) return false;
  const bool subtracts = arithmetic->kind == Arithmetic::Kind::Subtract;
  const std::size_t side = !subtracts && value->operands[1]->reads(sum) ? 1 : 0;
  if (!splitTerms(value->operands[side], sum, terms)) return false;
  terms.push_back({.value = value->operands[1 - side], .subtracts = subtracts});
  return true;
}

bool isSmallConstant(const Term& term) {
  constexpr std::int64_t kLargest = 256;
  const auto* constant = term.value->as<Constant>();
  const auto* value = constant == nullptr ? nullptr : std::get_if<std::int64_t>(&constant->value);
  return value != nullptr && *value >= -kLargest && *value <= kLargest;
}

struct Additions {
  Variable* sum;
  std::vector<std::pair<Node*, std::vector<Term>>> statements;
};

/// The variables from outside `loop` that it adds to and does not otherwise use.
std::vector<Additions> findSums(Node* loop) {
  std::vector<Additions> sums;
  std::map<const Variable*, std::size_t> mentionCounts;
  std::set<const Variable*> declared;
  walk(loop, [&](Node& node) {
    if (const auto* read = node.as<Read>()) ++mentionCounts[read->variable];
    if (const auto* let = node.as<Let>()) declared.insert(let->variable);
    if (!node.is<Assign>() || !node.operands[0]->is<Read>()) return;
    Variable* target = node.operands[0]->as<Read>()->variable;
    std::vector<Term> terms;
    if (!target->type->isNumber() || !splitTerms(node.operands[1], target, terms)) return;
    auto known = std::ranges::find(sums, target, &Additions::sum);
    if (known == sums.end()) known = sums.insert(known, {.sum = target});
    known->statements.emplace_back(&node, std::move(terms));
  });
  // A `return` leaves the loop without settling the sum, which is harmless only if the variable ends there too.
  std::erase_if(sums, [&](const Additions& each) {
    return each.sum->storage != Storage::Local || declared.contains(each.sum) ||
           mentionCounts[each.sum] != 2 * each.statements.size();
  });
  return sums;
}

}  // namespace

Node* loopOver(const Make& make, Node* source, Variable* item, Node* body) {
  if (source->is<Wrap>()) return loopOver(make, source->operands[0], item, body);
  if (source->is<Do>() && !source->operands.empty()) {
    std::vector<Node*> statements = source->operands;
    statements.back() = loopOver(make, statements.back(), item, body);
    return make.block(std::move(statements));
  }
  if (source->type->is(Kind::Optional)) {
    // This is the shape of a call that passes null through, whose result may be a generator's.
    if (source->is<If>() && source->operands[1]->is<Zero>()) {
      return make.choose(source->operands[0], make.nothing(), loopOver(make, source->operands[2], item, body));
    }
    Node* empty = make.zero(source->type->item());
    return loopOver(make, make.node(Coalesce{}, empty->type, {source, empty}), item, body);
  }
  Node* yield = soleYield(source);
  if (yield == nullptr) return make.statement(For{item}, {source, body});
  *yield = *make.block({make.let(item, yield->operands[0]), body});
  return make.statement(Do{}, {source->operands[0]});
}

Node* withExactSums(const Make& make, Node* loop) {
  std::vector<Node*> before;
  std::vector<Node*> after;
  for (const auto& [sum, statements] : findSums(loop)) {
    const bool counts = std::ranges::all_of(
        statements, [](const auto& statement) { return std::ranges::all_of(statement.second, isSmallConstant); });
    Accumulator* total = make.accumulator(
        {.kind = counts ? Accumulator::Kind::Count : Accumulator::Kind::Sum, .type = sum->type, .targets = {sum}});
    const Make here = make.at(statements.front().first->span);
    for (const auto& [statement, terms] : statements) {
      std::vector<Node*> additions;
      for (const Term& term : terms)
        additions.push_back(here.statement(Accumulate{total, term.subtracts}, {term.value}));
      *statement = *here.block(std::move(additions));
    }
    before.push_back(here.statement(Open{total}));
    // The starting value joins the sum before it is rounded or checked.
    Node* result = here.node(Result{total}, sum->type, {here.read(sum)});
    after.push_back(here.statement(Settle{total}, {here.assign(here.read(sum), result)}));
  }
  if (before.empty()) return loop;
  before.push_back(loop);
  before.append_range(after);
  return make.block(std::move(before));
}

}  // namespace millrace::check
