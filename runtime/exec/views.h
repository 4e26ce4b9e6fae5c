// How generated code finds the records of a view.
#pragma once

#include "runtime/join/join.h"
#include "runtime/shuffle/record.h"

namespace millrace::rt {

inline constexpr std::int64_t kRecordsAhead = 16;

/// For a loop over all the records. They lie scattered, so those a little further on are fetched meanwhile.
MR_INLINE const char* rt_sorted_next(const SortedView& view, std::int64_t index) {
  __builtin_prefetch(view.records[std::min(index + kRecordsAhead, view.count - 1)]);
  return view.records[index];
}

MR_INLINE std::int64_t rt_joined_count(const JoinedView& view) { return view.count; }
MR_INLINE const char* rt_joined_left(const JoinedView& view, std::int64_t index) { return view.pairs[index].left; }
/// The right records lie scattered, so those a little further on are fetched meanwhile.
MR_INLINE const char* rt_joined_right(const JoinedView& view, std::int64_t index) {
  const char* later = view.pairs[std::min(index + kRecordsAhead, view.count - 1)].right;
  __builtin_prefetch(later);
  return view.pairs[index].right;
}

}  // namespace millrace::rt
