#pragma once

#include "runtime/abi/stage.h"
#include "runtime/columns/reading.h"

namespace millrace::rt {

struct Job;

/// One pass over the files of a feed, for the columns and filters that its loop has. Throws JobError.
[[nodiscard]] Reading readingFor(Job& job, const Feed& feed);

MR_EXPORT void rt_require_text(Task& task, std::int64_t column, std::int64_t test, Str value);
MR_EXPORT void rt_require_word(Task& task, std::int64_t column, std::int64_t test, std::int64_t value);
MR_EXPORT void rt_require_float(Task& task, std::int64_t column, std::int64_t test, double value);

}  // namespace millrace::rt
