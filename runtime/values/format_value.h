#pragma once

// `f"{value:spec}"`, as Python writes it. A spec that is malformed or does not suit the value is an error.

#include <cstdint>

#include "runtime/abi/values.h"
#include "runtime/values/decimal.h"

namespace millrace::rt {

MR_EXPORT Str rt_format_int(Task& task, Site site, std::int64_t value, Str specText);
MR_EXPORT Str rt_format_float(Task& task, Site site, double value, Str specText);
/// Only as a fixed point or a percentage, which are exact until they are rounded half to even.
MR_EXPORT Str rt_format_decimal(Task& task, Site site, Decimal value, std::int64_t scale, Str specText);
MR_EXPORT Str rt_format_str(Task& task, Site site, Str value, Str specText);
/// The word `null`, with the width and alignment that a number or else a string would get.
MR_EXPORT Str rt_format_null(Task& task, Site site, bool isNumber, Str specText);

}  // namespace millrace::rt
