#pragma once

// Questions that passes ask of the typed tree.

#include <functional>
#include <set>

#include "compiler/tree/tree.h"

namespace millrace::tree {

/// Visits `root` and all below it, parents first. The visitor may change the node that it is given.
void walk(Node* root, const std::function<void(Node&)>& visit);
/// The same, and also the body of each function that can be reached from there, once.
void walkThroughCalls(Node* root, const std::function<void(Node&)>& visit);
/// The first node at or below `root` that `matches`, or null.
Node* find(Node* root, const std::function<bool(const Node&)>& matches);
[[nodiscard]] bool mentions(Node* root, const Variable* variable);
[[nodiscard]] bool walksRows(Node* root);

/// The value of a Constant that holds a `T`; null for any other node, or none.
template <typename T>
[[nodiscard]] const T* constantIn(const Node* node) {
  return node != nullptr && node->is<Constant>() ? std::get_if<T>(&node->as<Constant>()->value) : nullptr;
}
/// Empty unless it is a Primitive.
[[nodiscard]] std::string_view symbolOf(const Node& node);
/// An If as Make::both() writes it, whose operands 0 and 1 are the two conditions.
[[nodiscard]] bool isAnd(const Node& node);
/// An If as Make::either() writes it, whose operands 0 and 2 are the two conditions.
[[nodiscard]] bool isOr(const Node& node);
/// The same comparison, for operands that have changed places.
[[nodiscard]] Relation mirrored(Relation relation);

/// The variable that a place, or a value borrowed from one, is part of; otherwise null.
[[nodiscard]] Variable* rootOf(const Node* place);
/// Whether it is a variable, or a field of one, or a field of that.
[[nodiscard]] bool isFieldPath(const Node* place);
/// How many reads at or below `root` may share memory with `place`. Different fields of a variable do not.
[[nodiscard]] std::size_t countOverlaps(const Node* root, const Node* place);
/// Whether there is any such read there, or in a function that is called from there.
[[nodiscard]] bool mayRead(Node* root, const Node* place);
/// The variable that this node itself changes, or null.
[[nodiscard]] Variable* variableChangedBy(const Node& node);

/// Whether running it can print, emit, stop the job on purpose or change a variable declared outside it.
[[nodiscard]] bool hasEffects(Node* root);
/// Whether it can emit, or change a variable declared outside it.
[[nodiscard]] bool reachesOut(Node* root);
/// Whether it can print, count or reject a row.
[[nodiscard]] bool leavesTrace(Node* root);
/// A call of an `extern fn` that returns nothing, and so does something which cannot be taken back.
[[nodiscard]] bool isForeignAction(const Node& node);
[[nodiscard]] bool isReject(const Node& node);
[[nodiscard]] bool canReject(Node* root);
/// False only if it is sure to end without an error.
[[nodiscard]] bool canFail(Node* root);
/// Whether two expressions without effects are sure to give the same value.
[[nodiscard]] bool isSame(const Node* a, const Node* b);
/// The value inside any checks for null and conversions to an optional.
[[nodiscard]] Node* withoutNullChecks(Node* value);

}  // namespace millrace::tree
