#include "compiler/check/loops.h"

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

/// Null unless `source` is a generator's call, perhaps inside the nodes that pass a null argument through.
Node* fuse(const Make& make, Node* source, Variable* item, Node* body) {
  const bool passesNull = source->is<If>() && source->type->is(Kind::Optional) && source->operands[1]->is<Zero>();
  if (passesNull || source->is<Wrap>() || source->is<Do>()) {
    Node* loop = fuse(make, source->operands.back(), item, body);
    if (loop == nullptr) return nullptr;
    if (passesNull) return make.choose(source->operands[0], make.nothing(), loop);
    std::vector<Node*> statements = source->operands;
    statements.back() = loop;
    return make.block(std::move(statements));
  }
  Node* yield = soleYield(source);
  if (yield == nullptr) return nullptr;
  *yield = *make.block({make.let(item, yield->operands[0]), body});
  return make.statement(Do{}, {source->operands[0]});
}

}  // namespace

Node* loopOver(const Make& make, Node* source, Variable* item, Node* body) {
  if (Node* fused = fuse(make, source, item, body)) return fused;
  if (source->type->is(Kind::Optional)) {
    Node* empty = make.zero(source->type->item());
    source = make.node(Coalesce{}, empty->type, {source, empty});
  }
  return make.statement(For{item}, {source, body});
}

}  // namespace millrace::check
