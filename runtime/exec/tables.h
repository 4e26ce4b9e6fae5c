// What a script's top-level code does with tables, which it knows by the ids that the compiler gave them.
#pragma once

#include "runtime/abi/source.h"
#include "runtime/abi/stage.h"
#include "runtime/values/list.h"

namespace millrace::rt {

/// It keeps any error for rt_end_stage(), so that what was frozen for the stage can be thawed in between.
MR_EXPORT void rt_run_stage(Task& task, const Stage& stage);
MR_EXPORT void rt_end_stage(Task& task);

MR_EXPORT void rt_declare_limit(Task& task, Site site, std::int64_t table, std::int64_t count);
MR_EXPORT void rt_declare_sample(Task& task, Site site, std::int64_t table, double fraction, std::int64_t seed);
/// Gives `count` back, unless there cannot be so many partitions.
MR_EXPORT std::int64_t rt_check_partitions(Task& task, Site site, std::int64_t count);

MR_EXPORT bool rt_has_kept_rows(Task& task, std::int64_t table);
MR_EXPORT void rt_forget_rows(Task& task, std::int64_t table);
/// `table` keeps the rows that `from` has now, without copying them.
MR_EXPORT void rt_share_rows(Task& task, std::int64_t table, std::int64_t from);
MR_EXPORT bool rt_are_rows_paged(Task& task, std::int64_t table);
/// It comes before rt_kept_piece().
MR_EXPORT std::int64_t rt_kept_row_count(Task& task, std::int64_t table);
/// False if the table has no piece of that number.
MR_EXPORT bool rt_kept_piece(Task& task, std::int64_t table, std::int64_t number, RecordsView& piece);
/// Of the hashes that are the table's rows.
MR_EXPORT List* rt_bloom_filter(Task& task, Site site, std::int64_t table, bool hasCapacity, std::int64_t capacity,
                                double errorRate);

}  // namespace millrace::rt
