#pragma once

// Lists. Generated code knows the item type, and tells the runtime what it needs to know of it in an ItemType.

#include <cstdint>

#include "runtime/abi/values.h"

namespace millrace::rt {

/// A constant in generated code. The functions are null where items hold no references.
struct ItemType {
  std::int64_t size;
  void (*retain)(Task&, void* item);
  void (*release)(Task&, void* item);
};

/// Its items follow it in memory. It is changed only while unique: `List*&` parameters are copied first if not.
struct List {
  Object object;
  std::int64_t size;
  std::int64_t capacity;

  [[nodiscard]] char* items() { return reinterpret_cast<char*>(this + 1); }
};

MR_EXPORT List rt_empty_list;

/// A unique list with the items of `list` and room for `capacity`. Takes over the caller's reference.
MR_EXPORT List* rt_list_reallocate(Task& task, List* list, const ItemType& type, std::int64_t capacity);
MR_EXPORT void rt_list_reserve(Task& task, List*& list, const ItemType& type, std::int64_t capacity);
/// Opens a gap at `index`, which the caller fills.
MR_EXPORT void* rt_list_insert(Task& task, List*& list, const ItemType& type, std::int64_t index);
/// Closes the gap at `index` of a unique list, whose item the caller has taken.
MR_EXPORT void rt_list_remove(List* list, const ItemType& type, std::int64_t index);
/// Stops the job unless a list of `size` can be taken apart into `wanted` variables.
MR_EXPORT void rt_check_unpacking(Task& task, Site site, std::int64_t size, std::int64_t wanted);
[[noreturn]] void raiseIndexError(Site site, std::int64_t index, std::int64_t size);

MR_INLINE std::int64_t rt_list_size(const List* list) { return list->size; }
MR_INLINE void* rt_list_items(List* list) { return list->items(); }
MR_INLINE void rt_object_retain(Object* object) { object->retain(); }
MR_INLINE bool rt_object_set_frozen(Object* object, bool frozen) { return object->setFrozen(frozen); }

MR_INLINE void rt_list_release(Task& task, List* list, const ItemType& type) {
  if (!list->object.drop()) return;
  if (type.release != nullptr) {
    for (std::int64_t i = 0; i < list->size; ++i) type.release(task, list->items() + i * type.size);
  }
  task.heap.free(list, list->object.bytes);
}

MR_INLINE void rt_list_make_unique(Task& task, List*& list, const ItemType& type) {
  if (!list->object.isUnique()) [[unlikely]]
    list = rt_list_reallocate(task, list, type, list->size);
}

/// Adds an item at the end, which the caller fills.
MR_INLINE void* rt_list_push(Task& task, List*& list, const ItemType& type) {
  if (!list->object.isUnique() || list->size == list->capacity) [[unlikely]]
    list = rt_list_reallocate(task, list, type, list->size < 2 ? 4 : 2 * list->size);
  return list->items() + list->size++ * type.size;
}

/// An index as Python reads it, counted from the front.
MR_INLINE std::int64_t rt_check_index(Task& /*task*/, Site site, std::int64_t index, std::int64_t size) {
  const std::int64_t fromFront = index < 0 ? index + size : index;
  if (static_cast<std::uint64_t>(fromFront) >= static_cast<std::uint64_t>(size)) [[unlikely]]
    raiseIndexError(site, index, size);
  return fromFront;
}

}  // namespace millrace::rt
