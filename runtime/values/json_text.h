#pragma once

#include <cstdint>

#include "runtime/abi/values.h"

namespace millrace::rt {

/// The most that one byte of a string takes in JSON.
inline constexpr std::int64_t kMaxJsonEscapeBytes = 6;

/// The inside of a JSON string. What is not ASCII is kept as it is. Returns the end of what it wrote, and may scribble
/// on kPadding more.
char* writeJsonCharacters(char* out, Str text);
/// The same with its quotes.
MR_EXPORT char* rt_json_write_string(char* out, Str text);

}  // namespace millrace::rt
