#include "compiler/codegen/containers.h"

#include "compiler/codegen/comparisons.h"
#include "compiler/codegen/references.h"

namespace millrace::codegen {
namespace {

llvm::Value* findWithHash(Builder& b, llvm::Value* dict, Type type, llvm::Value* key, llvm::Value* hash) {
  const Type keyType = type->item();
  ModuleBuilder& module = b.module;
  llvm::Function* isEqual =
      module.defineOnce("equal_keys", keyType, b.ir.getInt1Ty(), {module.pointer(), module.pointer()},
                        [&](Builder& inner, const Values& keys) {
                          return equal(inner, inner.load(keyType, keys[0]), inner.load(keyType, keys[1]), keyType);
                        });
  return b.call("rt_dict_find", {b.task, dict, entryType(module, type), hash, b.slotWith(key), isEqual});
}

}  // namespace

llvm::Value* sizeOf(Builder& b, llvm::Value* container, Type type) {
  return b.call(type->is(Kind::List) ? "rt_list_size" : "rt_dict_size", {container});
}

llvm::Value* entryAt(Builder& b, llvm::Value* container, Type type, llvm::Value* number) {
  llvm::Value* entries = b.call(type->is(Kind::List) ? "rt_list_items" : "rt_dict_entries", {container});
  return b.ir.CreateInBoundsGEP(b.module.typeOf(types::entry(type)), entries, number);
}

llvm::Value* valueAt(Builder& b, llvm::Value* dict, Type type, llvm::Value* number) {
  return b.ir.CreateStructGEP(b.module.typeOf(types::entry(type)), entryAt(b, dict, type, number), 1);
}

void forEachEntry(Builder& b, llvm::Value* container, Type type, llvm::function_ref<void(llvm::Value*)> visit) {
  const bool isList = type->is(Kind::List);
  b.forRange(b.integer(0), b.call(isList ? "rt_list_size" : "rt_dict_end", {container}), [&](llvm::Value* number) {
    b.ifThen(isList ? b.ir.getTrue() : b.call("rt_dict_is_live", {container, number}),
             [&] { visit(b.load(types::entry(type), entryAt(b, container, type, number))); });
  });
}

llvm::Value* findEntry(Builder& b, llvm::Value* dict, Type type, llvm::Value* key) {
  const auto body = [&](Builder& inner, const Values& arguments) {
    return findWithHash(inner, arguments[0], type, arguments[1], hash(inner, arguments[1], type->item()));
  };
  return b.call(b.module.defineOnce("find", type, b.module.word(), {b.module.pointer(), key->getType()}, body),
                {dict, key});
}

llvm::Value* makeUnique(Builder& b, llvm::Value* place, Type type) {
  b.call(type->is(Kind::List) ? "rt_list_make_unique" : "rt_dict_make_unique",
         {b.task, place, entryType(b.module, type)});
  return b.loadPointer(place);
}

llvm::Value* findOrAddEntry(Builder& b, llvm::Value* place, Type type, llvm::Value* key) {
  const auto body = [&](Builder& inner, const Values& arguments) {
    llvm::Value* keyHash = hash(inner, arguments[1], type->item());
    llvm::Value* found = findWithHash(inner, makeUnique(inner, arguments[0], type), type, arguments[1], keyHash);
    const auto add = [&] {
      llvm::Value* number = inner.call("rt_dict_add", {inner.task, arguments[0], entryType(b.module, type), keyHash});
      llvm::Value* entry = retain(inner, arguments[1], type->item());
      if (type->is(Kind::Dict)) entry = inner.record({entry, b.module.zero(type->parts[1])});
      inner.store(entryAt(inner, inner.loadPointer(arguments[0]), type, number), entry);
      return number;
    };
    return inner.choose(inner.ir.CreateIsNeg(found), add, [&] { return found; });
  };
  return b.call(b.module.defineOnce("find_or_add", type, b.module.word(), {b.module.pointer(), key->getType()}, body),
                {place, key});
}

void addEntry(Builder& b, llvm::Value* place, Type type, llvm::Value* entry) {
  if (type->is(Kind::List)) {
    b.store(b.call("rt_list_push", {b.task, place, entryType(b.module, type)}), entry);
    return;
  }
  llvm::Value* key = type->is(Kind::Dict) ? b.field(entry, 0) : entry;
  llvm::Value* number = findOrAddEntry(b, place, type, key);
  release(b, key, type->item());
  if (type->is(Kind::Dict))
    replace(b, valueAt(b, b.loadPointer(place), type, number), b.field(entry, 1), type->parts[1]);
}

}  // namespace millrace::codegen
