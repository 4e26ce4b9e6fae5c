#include "compiler/tree/inspect.h"

#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

namespace millrace::tree {
namespace {

bool anyThroughCalls(Node* root, const std::function<bool(const Node&)>& matches) {
  bool found = false;
  walkThroughCalls(root, [&](const Node& node) { found = found || matches(node); });
  return found;
}

bool changesFirstOperand(const Node& node) {
  if (const auto* call = node.as<Call>()) {
    return !node.operands.empty() && call->function->parameters.front()->storage == Storage::Reference;
  }
  if (const auto* primitive = node.as<Primitive>()) return primitive->changesFirst;
  if (const auto* intrinsic = node.as<Intrinsic>()) return intrinsic->kind >= Intrinsic::Kind::ListPush;
  if (const auto* let = node.as<Let>()) return let->variable->storage == Storage::Reference;
  return node.is<Assign>() || node.is<ItemOrDefault>();
}

bool isSameOperation(const Node& a, const Node& b) {
  if (a.op.index() != b.op.index() || a.type != b.type) return false;
  if (a.is<Constant>()) return *a.as<Constant>() == *b.as<Constant>();
  if (a.is<Read>()) return a.reads(b.as<Read>()->variable);
  if (a.is<Field>()) return a.as<Field>()->index == b.as<Field>()->index;
  if (a.is<Arithmetic>()) return a.as<Arithmetic>()->kind == b.as<Arithmetic>()->kind;
  if (a.is<Call>()) return a.as<Call>()->function == b.as<Call>()->function;
  if (a.is<Primitive>()) return symbolOf(a) == symbolOf(b);
  if (a.is<Intrinsic>()) return a.as<Intrinsic>()->kind == b.as<Intrinsic>()->kind;
  return a.is<Zero>() || a.is<MakeRecord>() || a.is<Item>() || a.is<Unwrap>() || a.is<Wrap>() || a.is<ToFloat>() ||
         a.is<Coalesce>();
}

/// The fields that lead from a variable to a field path.
std::vector<std::size_t> fieldsTo(const Node* path) {
  std::vector<std::size_t> fields;
  for (; path->is<Field>(); path = path->operands.front()) fields.insert(fields.begin(), path->as<Field>()->index);
  return fields;
}

}  // namespace

void walk(Node* root, const std::function<void(Node&)>& visit) {
  visit(*root);
  for (Node* operand : root->operands) walk(operand, visit);
}

void walkThroughCalls(Node* root, const std::function<void(Node&)>& visit) {
  std::unordered_set<const Function*> seen;
  std::vector<Node*> pending{root};
  while (!pending.empty()) {
    Node* next = pending.back();
    pending.pop_back();
    walk(next, [&](Node& node) {
      visit(node);
      const auto* call = node.as<Call>();
      // A function that is still being checked has no body yet.
      if (call == nullptr || call->function->body == nullptr) return;
      if (seen.insert(call->function).second) pending.push_back(call->function->body);
    });
  }
}

Node* find(Node* root, const std::function<bool(const Node&)>& matches) {
  if (matches(*root)) return root;
  for (Node* operand : root->operands) {
    if (Node* found = find(operand, matches)) return found;
  }
  return nullptr;
}

bool mentions(Node* root, const Variable* variable) {
  return find(root, [&](const Node& node) { return node.reads(variable); }) != nullptr;
}

bool walksRows(Node* root) {
  return find(root, [](const Node& node) { return node.type->is(Kind::Rows); }) != nullptr;
}

std::string_view symbolOf(const Node& node) {
  return node.is<Primitive>() ? std::string_view(node.as<Primitive>()->symbol) : "";
}

bool isAnd(const Node& node) { return node.is<If>() && node.operands[2]->equals({false}); }
bool isOr(const Node& node) { return node.is<If>() && node.operands[1]->equals({true}); }

Relation mirrored(Relation relation) {
  using enum Relation;
  constexpr auto kMirrors = std::to_array({Equal, NotEqual, Greater, GreaterEqual, Less, LessEqual});
  return kMirrors.at(std::to_underlying(relation));
}

Variable* rootOf(const Node* place) {
  while (place->is<Field>() || place->is<Item>() || place->is<ItemOrDefault>() || place->is<Unwrap>() ||
         place->is<Wrap>()) {
    place = place->operands.front();
  }
  return place->is<Read>() ? place->as<Read>()->variable : nullptr;
}

bool isFieldPath(const Node* place) {
  while (place->is<Field>()) place = place->operands.front();
  return place->is<Read>();
}

std::size_t countOverlaps(const Node* root, const Node* place) {
  while (!isFieldPath(place)) place = place->operands.front();
  if (isFieldPath(root)) {
    if (rootOf(root) != rootOf(place)) return 0;
    const std::vector<std::size_t> one = fieldsTo(root);
    const std::vector<std::size_t> other = fieldsTo(place);
    const auto [oneEnd, otherEnd] = std::ranges::mismatch(one, other);
    return oneEnd == one.end() || otherEnd == other.end() ? 1 : 0;
  }
  std::size_t count = 0;
  for (const Node* operand : root->operands) count += countOverlaps(operand, place);
  return count;
}

bool mayRead(Node* root, const Node* place) {
  if (countOverlaps(root, place) != 0) return true;
  return rootOf(place)->storage == Storage::Global && anyThroughCalls(root, [&](const Node& node) {
           const Node* body = node.is<Call>() ? node.as<Call>()->function->body : nullptr;
           return body != nullptr && countOverlaps(body, place) != 0;
         });
}

Variable* variableChangedBy(const Node& node) {
  return changesFirstOperand(node) ? rootOf(node.operands.front()) : nullptr;
}

bool leavesTrace(Node* root) {
  return anyThroughCalls(root, [](const Node& node) {
    return symbolOf(node) == "rt_print" || symbolOf(node) == "rt_counter" || isReject(node);
  });
}

bool isForeignAction(const Node& node) { return node.is<Foreign>() && node.type->is(Kind::Unit); }

bool isReject(const Node& node) { return symbolOf(node) == "rt_reject"; }

bool canReject(Node* root) { return anyThroughCalls(root, isReject); }

bool reachesOut(Node* root) {
  std::unordered_set<const Variable*> declared;
  return find(root, [&](const Node& node) {
           if (const auto* let = node.as<Let>()) declared.insert(let->variable);
           const Variable* changed = variableChangedBy(node);
           return node.is<Emit>() || (changed != nullptr && !declared.contains(changed));
         }) != nullptr;
}

bool hasEffects(Node* root) {
  return reachesOut(root) || leavesTrace(root) || anyThroughCalls(root, [](const Node& node) {
           return symbolOf(node) == "rt_fail" || symbolOf(node) == "rt_fail_to_be_equal" || isForeignAction(node);
         });
}

bool canFail(Node* root) {
  return anyThroughCalls(root, [](const Node& node) {
    if (const auto* arithmetic = node.as<Arithmetic>()) {
      const Type type = types::present(node.type);
      return type->is(Kind::Decimal) || (type->is(Kind::Int) && arithmetic->kind <= Arithmetic::Kind::Multiply);
    }
    if (const auto* unwrap = node.as<Unwrap>()) return !unwrap->what.empty();
    if (const auto* call = node.as<Call>()) return call->function->isRecursive;
    return node.is<Item>() || node.is<Primitive>() || node.is<Foreign>() || node.is<Loop>() || node.is<Result>();
  });
}

bool isSame(const Node* a, const Node* b) {
  return isSameOperation(*a, *b) && std::ranges::equal(a->operands, b->operands, isSame);
}

Node* withoutNullChecks(Node* value) {
  while (value->is<Unwrap>() || value->is<Wrap>()) value = value->operands.front();
  return value;
}

}  // namespace millrace::tree
