#include "compiler/check/exact_sums.h"

#include <algorithm>
#include <set>

#include "compiler/tree/inspect.h"

namespace millrace::check {

using namespace tree;

namespace {

struct Term {
  Node* value;
  bool subtracts;
};

struct Additions {
  Node* sum;
  std::vector<std::pair<Node*, std::vector<Term>>> statements;
};

/// Splits a chain of `+` and `-` into `sum` itself and the other terms. False if `sum` is not added in it.
bool splitTerms(Node* value, const Node* sum, std::vector<Term>& terms) {
  if (isSame(value, sum)) return true;
  const auto* arithmetic = value->as<Arithmetic>();
  if (arithmetic == nullptr || arithmetic->kind > Arithmetic::Kind::Subtract) return false;
  const bool subtracts = arithmetic->kind == Arithmetic::Kind::Subtract;
  const std::size_t side = !subtracts && isSame(value->operands[1], sum) ? 1 : 0;
  if (!splitTerms(value->operands[side], sum, terms)) return false;
  terms.push_back({.value = value->operands[1 - side], .subtracts = subtracts});
  return true;
}

bool isSmallConstant(const Term& term) {
  constexpr std::int64_t kLargest = 256;
  const auto* value = constantIn<std::int64_t>(term.value);
  return value != nullptr && term.value->type->is(Kind::Int) && *value >= -kLargest && *value <= kLargest;
}

std::vector<Additions> findSums(Node* loop) {
  std::vector<Additions> sums;
  std::set<const Variable*> declared;
  walk(loop, [&](Node& node) {
    if (const auto* let = node.as<Let>()) declared.insert(let->variable);
    if (!node.is<Assign>()) return;
    Node* target = node.operands[0];
    std::vector<Term> terms;
    if (!isFieldPath(target) || !types::present(target->type)->isNumeric()) return;
    if (!splitTerms(node.operands[1], target, terms)) return;
    auto known = std::ranges::find_if(sums, [&](const Additions& each) { return isSame(each.sum, target); });
    if (known == sums.end()) known = sums.insert(known, {.sum = target});
    known->statements.emplace_back(&node, std::move(terms));
  });
  // A `return` leaves the loop without settling the sum, which is harmless only if the variable ends there too.
  std::erase_if(sums, [&](const Additions& each) {
    const Variable* root = rootOf(each.sum);
    return root->storage != Storage::Local || declared.contains(root) ||
           countOverlaps(loop, each.sum) != 2 * each.statements.size();
  });
  return sums;
}

/// A null term makes the sum null, and it then stays so.
Node* add(const Make& make, Accumulator* total, const Node* sum, const Term& term) {
  const Op addition = Accumulate{total, term.subtracts};
  if (!term.value->type->is(Kind::Optional)) return make.statement(addition, {term.value});
  std::vector<Node*> statements;
  Variable* value = make.hold(term.value, statements);
  statements.push_back(make.choose(make.isNull(make.read(value)), make.assign(make.clone(sum), make.zero(sum->type)),
                                   make.statement(addition, {make.unwrap(make.read(value))})));
  return make.block(std::move(statements));
}

/// The starting value joins the sum before it is rounded or checked.
Node* settle(const Make& make, Accumulator* total, const Node* sum) {
  const auto finish = [&](std::vector<Node*> start) { return make.node(Result{total}, total->type, std::move(start)); };
  return make.statement(Settle{total}, {make.assign(make.clone(sum), make.unlessNull({make.clone(sum)}, finish))});
}

}  // namespace

Node* withExactSums(const Make& make, Node* loop) {
  std::vector<Node*> before;
  std::vector<Node*> after;
  for (const auto& [sum, statements] : findSums(loop)) {
    const bool counts = std::ranges::all_of(
        statements, [](const auto& statement) { return std::ranges::all_of(statement.second, isSmallConstant); });
    Accumulator* total = make.accumulator(
        {.kind = counts ? Accumulator::Kind::Count : Accumulator::Kind::Sum, .type = types::present(sum->type)});
    if (sum->is<Read>()) total->targets = {rootOf(sum)};
    const Make here = make.at(statements.front().first->span);
    for (const auto& [statement, terms] : statements) {
      std::vector<Node*> additions;
      for (const Term& term : terms) additions.push_back(add(here, total, sum, term));
      *statement = *here.block(std::move(additions));
    }
    before.push_back(here.statement(Open{total}));
    after.push_back(settle(here, total, sum));
    // A null sum never takes its result, which would have freed the state.
    if (sum->type->is(Kind::Optional)) after.push_back(here.statement(Close{total}));
  }
  if (before.empty()) return loop;
  before.push_back(loop);
  before.append_range(after);
  return make.block(std::move(before));
}

}  // namespace millrace::check
