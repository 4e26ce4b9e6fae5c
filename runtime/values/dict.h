#pragma once

// Dicts, and sets as dicts without values. Entries lie in insertion order, and a small dict has no index at all.

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "runtime/abi/values.h"
#include "runtime/values/list.h"
#include "runtime/values/look_ahead.h"

namespace millrace::rt {

/// In memory it is followed by `capacity` entries, as many hashes, and, unless it is small, `2 * capacity` slots.
/// An entry starts with its key. A hash's top bit is set until its entry is removed. A slot holds an entry's number
/// plus one.
struct Dict {
  Object object;
  std::int64_t size;
  /// Entries in use or removed.
  std::int64_t end;
  std::int64_t capacity;
  std::uint64_t* hashes;

  static constexpr std::int64_t kSmallCapacity = 8;
  static constexpr std::uint64_t kLive = std::uint64_t{1} << 63;

  [[nodiscard]] char* entries() { return reinterpret_cast<char*>(this + 1); }
  [[nodiscard]] bool isIndexed() const { return capacity > kSmallCapacity; }
  [[nodiscard]] std::uint32_t* slots() const { return reinterpret_cast<std::uint32_t*>(hashes + capacity); }
  [[nodiscard]] std::uint64_t slotMask() const { return static_cast<std::uint64_t>(2 * capacity - 1); }

  /// The first slot on the probe path of `entry` that holds `content`.
  [[nodiscard]] std::uint32_t& slotHolding(std::int64_t entry, std::int64_t content) const {
    std::uint64_t slot = hashes[entry] & slotMask();
    while (slots()[slot] != static_cast<std::uint32_t>(content)) slot = (slot + 1) & slotMask();
    return slots()[slot];
  }

  /// A unique dict without entries.
  static Dict* allocate(Task& task, const ItemType& entry, std::int64_t capacity) {
    const std::int64_t entryBytes = (capacity * entry.size + 7) & ~std::int64_t{7};
    const std::int64_t bytes =
        std::int64_t{sizeof(Dict)} + entryBytes + capacity * (capacity > kSmallCapacity ? 16 : 8);
    auto* dict = static_cast<Dict*>(task.heap.allocate(static_cast<std::size_t>(bytes)));
    *dict = {.object = {.references = 1, .bytes = bytes},
             .size = 0,
             .end = 0,
             .capacity = capacity,
             .hashes = reinterpret_cast<std::uint64_t*>(dict->entries() + entryBytes)};
    return dict;
  }
};

MR_EXPORT Dict rt_empty_dict;

/// A unique dict with the entries of `dict`, renumbered, and room for more. Takes over the caller's reference.
MR_EXPORT Dict* rt_dict_reallocate(Task& task, Dict* dict, const ItemType& entry);

/// A dict without entries that has room for `count`.
MR_EXPORT Dict* rt_dict_with_room(Task& task, const ItemType& entry, std::int64_t count);

MR_INLINE std::int64_t rt_dict_size(const Dict* dict) { return dict->size; }
MR_INLINE std::int64_t rt_dict_end(const Dict* dict) { return dict->end; }
MR_INLINE void* rt_dict_entries(Dict* dict) { return dict->entries(); }
MR_INLINE bool rt_dict_is_live(const Dict* dict, std::int64_t number) { return dict->hashes[number] >= Dict::kLive; }

MR_INLINE void rt_dict_release(Task& task, Dict* dict, const ItemType& entry) {
  if (!dict->object.drop()) return;
  if (entry.release != nullptr) {
    for (std::int64_t i = 0; i < dict->end; ++i) {
      if (rt_dict_is_live(dict, i)) entry.release(task, dict->entries() + i * entry.size);
    }
  }
  task.heap.free(dict, dict->object.bytes);
}

/// The number of the entry with `key`, or -1.
MR_INLINE std::int64_t rt_dict_find(Task& task, Dict* dict, const ItemType& entry, std::uint64_t hash, const void* key,
                                    bool (*equal)(Task&, const void*, const void*)) {
  hash |= Dict::kLive;
  // One loop for both kinds of dict, so that the comparison is inlined once.
  const bool indexed = dict->isIndexed();
  for (std::uint64_t probe = indexed ? hash : 0;; ++probe) {
    const std::uint64_t number = indexed ? std::uint64_t{dict->slots()[probe & dict->slotMask()]} - 1 : probe;
    if (number >= static_cast<std::uint64_t>(dict->end)) return -1;
    const auto found = static_cast<std::int64_t>(number);
    if (dict->hashes[found] == hash && equal(task, dict->entries() + found * entry.size, key)) return found;
  }
}

/// Whether it is too large for a core's cache.
MR_INLINE bool rt_dict_is_large(const Dict* dict) { return dict->capacity >= (1 << 15); }

/// For a large dict. `textOffset` is where the key has a pointer to its text, or is negative.
MR_INLINE void rt_dict_look_ahead(Dict* dict, const ItemType& entry, std::int64_t textOffset, LookAhead& ahead,
                                  std::uint64_t hash) {
  constexpr std::uint64_t kRowsPerLink = LookAhead::kRowsAhead / 4;
  const auto numberAt = [&](std::uint64_t slot) { return std::max(dict->slots()[slot & dict->slotMask()], 1U) - 1; };
  // Nearly every key is in its own slot or the next.
  const auto entryOf = [&](std::uint64_t wanted) {
    const std::uint64_t isDisplaced = dict->hashes[numberAt(wanted)] != (wanted | Dict::kLive) ? 1 : 0;
    return dict->entries() + numberAt(wanted + isDisplaced) * entry.size;
  };
  ahead.push(hash);
  __builtin_prefetch(dict->slots() + (hash & dict->slotMask()));
  __builtin_prefetch(dict->hashes + numberAt(ahead.pushedBefore(kRowsPerLink)));
  __builtin_prefetch(dict->hashes + numberAt(ahead.pushedBefore(kRowsPerLink) + 1));
  const char* found = entryOf(ahead.pushedBefore(2 * kRowsPerLink));
  __builtin_prefetch(found);
  __builtin_prefetch(found + entry.size - 1);
  if (textOffset < 0) return;
  const char* text = nullptr;
  std::memcpy(static_cast<void*>(&text), entryOf(ahead.pushedBefore(3 * kRowsPerLink)) + textOffset, sizeof text);
  __builtin_prefetch(text);
  __builtin_prefetch(text + 15);
}

/// Call this before finding an entry to change: a copy has new numbers.
MR_INLINE void rt_dict_make_unique(Task& task, Dict*& dict, const ItemType& entry) {
  if (dict->object.isUnique()) [[likely]]
    return;
  dict = dict == &rt_empty_dict ? Dict::allocate(task, entry, Dict::kSmallCapacity)
                                : rt_dict_reallocate(task, dict, entry);
}

/// Adds an entry to a unique dict for a key that it lacks, and gives its number. The caller fills it.
MR_INLINE std::int64_t rt_dict_add(Task& task, Dict*& dict, const ItemType& entry, std::uint64_t hash) {
  if (dict->end == dict->capacity) [[unlikely]]
    dict = rt_dict_reallocate(task, dict, entry);
  const std::int64_t number = dict->end++;
  ++dict->size;
  dict->hashes[number] = hash | Dict::kLive;
  if (dict->isIndexed()) dict->slotHolding(number, 0) = static_cast<std::uint32_t>(number + 1);
  return number;
}

/// Forgets an entry of a unique dict, which the caller has taken. Other entries may be renumbered.
MR_EXPORT void rt_dict_remove(Task& task, Dict*& dict, const ItemType& entry, std::int64_t number);

}  // namespace millrace::rt
