#pragma once

// What generated code asks of its task as it runs, and the errors that it can meet by itself.

#include <cstdint>

#include "runtime/abi/values.h"

namespace millrace::rt {

inline constexpr std::int64_t kDeepestRecursion = 100'000;

/// Points a task's stack guard at the calling thread's stack.
void guardStack(Task& task);

/// What std::bad_alloc means to a user.
[[nodiscard]] JobError outOfMemory(Site site = nullptr);

[[noreturn]] void raiseTooDeep(Site site);
[[noreturn]] void raiseCancelled();
[[noreturn]] void raiseEnoughRows();
void growScratch(Task& task, std::int64_t size);

MR_EXPORT [[noreturn]] void rt_raise_overflow(Site site, std::int64_t left, std::int64_t operation, std::int64_t right);
MR_EXPORT [[noreturn]] void rt_raise_null(Site site, Str what);
MR_EXPORT [[noreturn]] void rt_raise_missing_key(Site site, Str key, bool isText);

MR_INLINE void rt_poll(Task& task) {
  if (task.cancelled.load(std::memory_order_relaxed)) [[unlikely]]
    raiseCancelled();
}

MR_INLINE void rt_enter_recursion(Task& task, Site site) {
  if (++task.callDepth > kDeepestRecursion || __builtin_frame_address(0) < task.stackLimit) [[unlikely]]
    raiseTooDeep(site);
  rt_poll(task);
}
MR_INLINE void rt_leave_recursion(Task& task) { --task.callDepth; }

MR_INLINE void rt_may_allocate(Task& task, Site site) { task.allocating = site; }
MR_INLINE void rt_set_row(Task& task, std::int64_t row) { task.row = row; }
MR_INLINE std::int64_t rt_row(Task& task) { return task.row; }
MR_INLINE void rt_set_kept_record(Task& task, const char* record) { task.record = record; }
MR_INLINE const char* rt_kept_record(Task& task) { return task.record; }
MR_INLINE void rt_enter_part(Task& task, std::int64_t part) { task.output.enterPart(part); }
/// After each row of a stage with a limit.
MR_INLINE void rt_count_row(Task& task) {
  if (--task.rowsLeft == 0) [[unlikely]]
    raiseEnoughRows();
}
MR_INLINE const JoinTable* rt_join_table(Task& task, std::int64_t feed) { return task.joins[feed]; }
MR_INLINE const TopK* rt_top_k(Task& task) { return task.topK; }
MR_INLINE std::int64_t rt_next_position(Task& task) { return task.position++; }

MR_INLINE char* rt_scratch(Task& task, std::int64_t size) {
  if (static_cast<std::size_t>(size) >= task.scratch.size()) [[unlikely]]
    growScratch(task, size);
  return task.scratch.data();
}
/// Top-level code prints to standard output, and blocks to standard error.
MR_EXPORT void rt_print(Task& task, Str text);
/// Whether to try an unproved combiner on the group with this hash: on every group of a small shuffle, and otherwise
/// on the first and on a sample. None of that depends on how the work was split.
MR_INLINE bool rt_is_trial_group(Task& task, std::uint64_t hash) {
  constexpr std::uint64_t kOneIn = 32;
  return task.isSmallShuffle || (task.position == 0 && task.row == 0) || hash % kOneIn == 0;
}
/// With this, a block can be tried without a trace.
MR_INLINE void rt_set_muted(Task& task, bool isMuted) { task.isMuted = isMuted; }

/// Starts to give up the mapper's input row. Generated code then returns from each function up to the block.
MR_EXPORT void rt_reject(Task& task, Site site, Str reason);
MR_INLINE bool rt_is_rejecting(Task& task) { return task.isRejecting; }
/// In a mapper whose rows come from the `read` of that id. Stops the job unless that skips bad rows.
MR_EXPORT void rt_end_rejection(Task& task, std::int64_t table);
/// Anywhere else.
MR_EXPORT [[noreturn]] void rt_refuse_rejection(Task& task);

MR_EXPORT void rt_counter(Task& task, Site site, Str name, std::int64_t amount);
/// For top-level code.
MR_EXPORT std::int64_t rt_counter_value(Task& task, Site site, Str name);

}  // namespace millrace::rt
