#pragma once

#include <cstdint>

#include "runtime/abi/values.h"

namespace millrace::rt {

/// For a `write` with a `mode=`, once its options have been given: locks its output, checks that against `row`, a
/// packed Shape, and works out what the declarations below mean.
MR_EXPORT void rt_begin_update(Task& task, Site site, std::int64_t sink, Str row);
/// In place of rt_declare_read().
MR_EXPORT void rt_declare_old_rows(Task& task, Site site, std::int64_t table, bool areRests);
/// In place of rt_declare_write(), for a table that is kept beside a roll-up.
MR_EXPORT void rt_declare_share(Task& task, Site site, bool areRests);
/// An int, date or timestamp as the int that it is held in.
MR_INLINE std::int64_t rt_rank_of_batch(std::int64_t value) { return value; }
/// After a roll-up's totals have been written.
MR_EXPORT void rt_end_roll_up(Task& task, Site site);

}  // namespace millrace::rt
