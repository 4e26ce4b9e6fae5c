// Variables and their parts: reading them, and finding their addresses to change them.

#include "compiler/codegen/containers.h"
#include "compiler/codegen/formatting.h"
#include "compiler/codegen/references.h"
#include "compiler/codegen/tree_emitter.h"
#include "compiler/tree/inspect.h"

namespace millrace::codegen {

using namespace tree;

llvm::Value* TreeEmitter::addressOf(const Variable& variable) {
  return variable.storage == Storage::Global ? b_.module.global(variable) : addresses_.at(&variable);
}

TreeEmitter::Value TreeEmitter::emit(const Read& read, const Node& node) {
  if (node.type->is(Kind::Rows)) return nothing(node);
  return {b_.load(node.type, addressOf(*read.variable)), node.type};
}

TreeEmitter::Value TreeEmitter::partOf(Value whole, llvm::Value* part, Type type) {
  if (whole.isOwned) retain(b_, part, type);
  drop(whole);
  return {part, type, whole.isOwned};
}

TreeEmitter::Value TreeEmitter::emit(const Field& field, const Node& node) {
  if (isFieldPath(&node)) return {b_.load(node.type, addressOf(node)), node.type};
  const Value record = emit(*node.operands[0]);
  return partOf(record, b_.field(record.ir, field.index), node.type);
}

TreeEmitter::Value TreeEmitter::emit(const Item& /*item*/, const Node& node) {
  const Value container = pending(emit(*node.operands[0]));
  const Value key = emit(*node.operands[1]);
  if (container.type->is(Kind::Rows)) {
    const Row row(b_, node.type);
    const std::vector<Owner> fields =
        around_.readRow(b_.call("rt_check_index", {b_.task, siteOf(node), key.ir, around_.rowCount}), row);
    llvm::Value* whole = retain(b_, b_.load(node.type, row.address()), node.type);
    releaseAll(b_, fields);
    return owned(whole, node);
  }
  llvm::Value* item = b_.load(node.type, itemAddress(node, container.ir, key.ir));
  drop(key);
  return partOf(container, item, node.type);
}

llvm::Value* TreeEmitter::itemAddress(const Node& item, llvm::Value* container, llvm::Value* key) {
  const Type type = item.operands[0]->type;
  if (type->is(Kind::List)) {
    return entryAt(b_, container, type,
                   b_.call("rt_check_index", {b_.task, siteOf(item), key, sizeOf(b_, container, type)}));
  }
  llvm::Value* number = findEntry(b_, container, type, key);
  b_.ifRarely(b_.ir.CreateIsNeg(number), [&] {
    b_.raise("rt_raise_missing_key",
             {siteOf(item), toText(b_, key, type->item()), b_.ir.getInt1(type->item()->is(Kind::String))});
  });
  return valueAt(b_, container, type, number);
}

TreeEmitter::Value TreeEmitter::emit(const ItemOrDefault& /*item*/, const Node& node) {
  return {b_.load(node.type, addressOf(node)), node.type};
}

void TreeEmitter::requirePresent(const Node& unwrap, llvm::Value* optional) {
  const std::string& what = unwrap.as<Unwrap>()->what;
  if (what.empty()) return;
  b_.ifRarely(b_.ir.CreateNot(b_.isPresent(optional)),
              [&] { b_.raise("rt_raise_null", {siteOf(unwrap), b_.module.string(what)}); });
}

TreeEmitter::Value TreeEmitter::emit(const Unwrap& /*unwrap*/, const Node& node) {
  const Value optional = emit(*node.operands[0]);
  requirePresent(node, optional.ir);
  return {b_.contents(optional.ir), node.type, optional.isOwned};
}

llvm::Value* TreeEmitter::addressOf(const Node& place, bool addsKey) {
  std::vector<const Node*> path;
  const Node* root = &place;
  for (; !root->is<Read>(); root = root->operands.front()) path.insert(path.begin(), root);
  // Every index is evaluated before any address is taken, since evaluating one may move the containers.
  llvm::Value* address = nullptr;
  std::vector<Values> keys;
  const auto evaluateFrom = [&](const auto& rest, std::size_t i) -> llvm::Value* {
    if (i < path.size()) {
      return withOperands(*path[i], 1, [&](const Values& values) {
        keys.push_back(values);
        return rest(rest, i + 1);
      });
    }
    address = addressOf(*root->as<Read>()->variable);
    for (std::size_t j = 0; j < path.size(); ++j)
      address = step(*path[j], address, keys[j], addsKey && path[j] == &place);
    return address;
  };
  return evaluateFrom(evaluateFrom, 0);
}

llvm::Value* TreeEmitter::step(const Node& part, llvm::Value* whole, const Values& keys, bool addsKey) {
  const Type type = part.operands.front()->type;
  if (const auto* field = part.as<Field>()) {
    return b_.ir.CreateStructGEP(b_.module.typeOf(type), whole, static_cast<unsigned>(field->index));
  }
  if (addsKey || part.is<ItemOrDefault>()) mayAllocate(part);
  if (part.is<Unwrap>()) {
    requirePresent(part, b_.load(type, whole));
    return b_.ir.CreateStructGEP(b_.module.typeOf(type), whole, 1);
  }
  if (part.is<Item>() && (type->is(Kind::List) || !addsKey))
    return itemAddress(part, makeUnique(b_, whole, type), keys[0]);
  llvm::Value* sizeBefore = sizeOf(b_, b_.loadPointer(whole), type);
  llvm::Value* number = findOrAddEntry(b_, whole, type, keys[0]);
  llvm::Value* dict = b_.loadPointer(whole);
  llvm::Value* address = valueAt(b_, dict, type, number);
  if (part.is<ItemOrDefault>()) {
    b_.ifThen(b_.ir.CreateICmpNE(sizeOf(b_, dict, type), sizeBefore),
              [&] { b_.store(address, retain(b_, keys[1], part.type)); });
  }
  return address;
}

TreeEmitter::Value TreeEmitter::emit(const Let& let, const Node& node) {
  const Variable& variable = *let.variable;
  const Node& value = *node.operands[0];
  switch (variable.storage) {
    case Storage::Reference: addresses_[&variable] = addressOf(value); break;
    case Storage::Global: replace(b_, addressOf(variable), take(value), variable.type); break;
    case Storage::Local:
      // What cannot change needs no copy, and may be a wide row.
      if (!variable.isMutable && isFieldPath(&value) && !rootOf(&value)->isMutable && !value.type->is(Kind::Rows)) {
        addresses_[&variable] = addressOf(value);
      } else {
        addresses_[&variable] = keep(variable.isMutable ? owned(take(value), value) : emit(value));
      }
      break;
  }
  return nothing(node);
}

TreeEmitter::Value TreeEmitter::emit(const Assign& /*assign*/, const Node& node) {
  const Node& place = *node.operands[0];
  const Value value = pending(owned(take(*node.operands[1]), *node.operands[1]));
  replace(b_, addressOf(place, true), value.ir, place.type);
  return nothing(node);
}

}  // namespace millrace::codegen
