#pragma once

#include "runtime/abi/linkage.h"
#include "runtime/abi/values.h"

namespace millrace::rt {

/// As Python's `json` writes it: the same as any float, but for `NaN`, `Infinity` and `-Infinity`.
MR_EXPORT char* rt_json_write_float(char* out, double value);
MR_EXPORT void rt_json_append_float(Task& task, Str& text, double value);

}  // namespace millrace::rt
