#pragma once

#include <cstdint>

#include "runtime/abi/values.h"

namespace millrace::rt::json {

/// Where a scan ended.
struct Stop {
  std::int64_t at;
  /// Null if all was well. Otherwise what should have been at `at`, as a message says it.
  const char* expected = nullptr;
};

/// Checks the string whose opening quote is at `at`, and stops just after its closing one.
[[nodiscard]] Stop scanString(Str text, std::int64_t at);

/// Writes the contents of a valid string, which are no longer than it is, and gives their end.
char* unescapeString(Str text, std::int64_t at, char* out);

}  // namespace millrace::rt::json
