#pragma once

// Errors that the standard library raises.

#include "runtime/abi/values.h"

namespace millrace::rt {

/// Stops the job with a script's own message.
MR_EXPORT void rt_fail(Task& task, Site site, Str message) __attribute__((noreturn, cold));
/// The same, with a line that says what to do about it.
MR_EXPORT void rt_fail_with_help(Task& task, Site site, Str message, Str help) __attribute__((noreturn, cold));
/// Stops the job because `item` is not in a container of this `kind`.
MR_EXPORT void rt_fail_missing(Task& task, Site site, Str item, Str kind) __attribute__((noreturn, cold));

/// With the difference between two texts, which have a line for each item.
MR_EXPORT void rt_fail_to_be_equal(Task& task, Site site, Str message, Str left, Str right)
    __attribute__((noreturn, cold));

}  // namespace millrace::rt
