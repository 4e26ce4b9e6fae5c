#pragma once

#include <cstdint>

#include "runtime/values/list.h"

namespace millrace::rt {

/// A stable sort. `rank` gives each item a word that is never less for a greater item, which lets most of the work be
/// done on integers; `less` settles items of one rank, and is null if those are always equal.
MR_EXPORT void rt_list_sort(Task& task, List*& list, const ItemType& type, std::int64_t (*rank)(Task&, const void*),
                            bool (*less)(Task&, const void*, const void*));

/// The rank of a string: its first bytes.
MR_INLINE std::int64_t rt_str_rank(Str text) {
  std::uint64_t head = 0;
  __builtin_memcpy(&head, text.data, sizeof head);
  if (text.size < sizeof head) head &= (std::uint64_t{1} << (8 * text.size)) - 1;
  return static_cast<std::int64_t>(__builtin_bswap64(head) ^ (std::uint64_t{1} << 63));
}

}  // namespace millrace::rt
