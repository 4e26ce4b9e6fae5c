#pragma once

// Python's `isalpha()` and its kin.

#include "runtime/abi/values.h"

namespace millrace::rt {

MR_EXPORT bool rt_str_isalpha(Str text);
MR_EXPORT bool rt_str_isalnum(Str text);
MR_EXPORT bool rt_str_isdecimal(Str text);
MR_EXPORT bool rt_str_isdigit(Str text);
MR_EXPORT bool rt_str_isnumeric(Str text);
MR_EXPORT bool rt_str_isspace(Str text);
MR_EXPORT bool rt_str_isprintable(Str text);
MR_EXPORT bool rt_str_islower(Str text);
MR_EXPORT bool rt_str_isupper(Str text);
MR_EXPORT bool rt_str_istitle(Str text);

}  // namespace millrace::rt
