#include "runtime/values/list.h"

#include <cstring>
#include <format>
#include <limits>
#include <new>

namespace millrace::rt {
namespace {

std::size_t bytesOf(std::int64_t count, const ItemType& type) { return static_cast<std::size_t>(count * type.size); }

List* allocateList(Task& task, const ItemType& type, std::int64_t capacity) {
  const std::size_t bytes = Heap::usableSize(sizeof(List) + bytesOf(capacity, type));
  if (type.size != 0) capacity = static_cast<std::int64_t>(bytes - sizeof(List)) / type.size;
  return new (task.heap.allocate(bytes))
      List{.object = {.references = 1, .bytes = static_cast<std::int64_t>(bytes)}, .size = 0, .capacity = capacity};
}

}  // namespace

List rt_empty_list{.object = {.references = Object::kFrozen, .bytes = 0}, .size = 0, .capacity = 0};

List* rt_list_reallocate(Task& task, List* list, const ItemType& type, std::int64_t capacity) {
  List* copy = allocateList(task, type, capacity);
  copy->size = list->size;
  std::memcpy(copy->items(), list->items(), bytesOf(list->size, type));
  if (list->object.drop()) {
    task.heap.free(list, static_cast<std::size_t>(list->object.bytes));
  } else if (type.retain != nullptr) {
    for (std::int64_t i = 0; i < copy->size; ++i) type.retain(task, copy->items() + i * type.size);
  }
  return copy;
}

void rt_list_reserve(Task& task, List*& list, const ItemType& type, std::int64_t capacity) {
  if (capacity > std::numeric_limits<std::int64_t>::max() / (type.size + 1) / 2) throw std::bad_alloc();
  if (capacity > list->capacity) list = rt_list_reallocate(task, list, type, capacity);
}

void* rt_list_insert(Task& task, List*& list, const ItemType& type, std::int64_t index) {
  rt_list_push(task, list, type);
  char* gap = list->items() + index * type.size;
  std::memmove(gap + type.size, gap, bytesOf(list->size - 1 - index, type));
  return gap;
}

void rt_list_remove(List* list, const ItemType& type, std::int64_t index) {
  char* gap = list->items() + index * type.size;
  std::memmove(gap, gap + type.size, bytesOf(--list->size - index, type));
}

void rt_check_unpacking(Task& /*task*/, Site site, std::int64_t size, std::int64_t wanted) {
  if (size != wanted)
    raise(site, std::format("a list of length {} cannot be taken apart into {} values", size, wanted));
}

void raiseIndexError(Site site, std::int64_t index, std::int64_t size) {
  raise(site, std::format("index {} is out of range for a length of {}", index, size));
}

}  // namespace millrace::rt
