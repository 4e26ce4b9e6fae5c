#pragma once

// Strings made from other strings, as Python's operators and methods of these names make them.

#include <cstdint>
#include <string_view>

#include "runtime/abi/values.h"

namespace millrace::rt {

/// `text` with `before` and `after` copies of `fill` around it; none for a negative count. `text` needs no padding.
Str surround(Task& task, std::string_view text, std::string_view fill, std::int64_t before, std::int64_t after);

MR_EXPORT Str rt_str_concat(Task& task, Str left, Str right);
MR_EXPORT Str rt_str_repeat(Task& task, Str text, std::int64_t count);
/// A negative `count` replaces them all.
MR_EXPORT Str rt_str_replace(Task& task, Str text, Str old, Str replacement, std::int64_t count);

MR_EXPORT Str rt_str_ljust(Task& task, Site site, Str text, std::int64_t width, Str fill);
MR_EXPORT Str rt_str_rjust(Task& task, Site site, Str text, std::int64_t width, Str fill);
MR_EXPORT Str rt_str_center(Task& task, Site site, Str text, std::int64_t width, Str fill);
MR_EXPORT Str rt_str_zfill(Task& task, Str text, std::int64_t width);
MR_EXPORT Str rt_str_expandtabs(Task& task, Str text, std::int64_t tabSize);

}  // namespace millrace::rt
