#pragma once

// A `read` of what the script has written is compiled with the columns of that `write`. Which writes run, and which
// files the read finds, is known only as the job runs, so this makes sure that the columns are those of every file.

#include <cstdint>

#include "runtime/abi/values.h"

namespace millrace::rt {

/// Follows rt_declare_read(). Stops the job unless each file was written with this `row`, a packed Shape, in a way that
/// the read's options agree with, or was not written by the job and has the same names, with values that the types hold
/// unchanged. A read that gives no format, separator or spelling of null takes the write's.
MR_EXPORT void rt_expect_written(Task& task, Site site, std::int64_t table, Str row);

}  // namespace millrace::rt
