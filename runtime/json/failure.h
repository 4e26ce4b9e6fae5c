#pragma once

// A parser keeps no path and builds no message. It gives a negative number in place of an offset, and only if that is
// to stop the job is the text walked again to find the path, or the fault in its syntax.

#include <cstdint>
#include <optional>
#include <string>

#include "runtime/abi/linkage.h"
#include "runtime/abi/values.h"

namespace millrace::rt {

/// Says that the value or key at `at` is not what the parser's expectation of this `number` describes.
MR_INLINE std::int64_t rt_json_failure(std::int64_t at, std::int64_t number) { return ~((number << 32) | at); }

/// A member that does not fit is no failure until its object ends, since a later one with the same key would take its
/// place. So from the first such member on, the `outcome` of each is added to `log`, under a `number` for its key.
MR_EXPORT void rt_json_log_member(Task& task, Str& log, std::int64_t number, std::int64_t outcome)
    __attribute__((cold));
/// The first failure in `log` that nothing took the place of, or 0.
MR_EXPORT std::int64_t rt_json_logged_failure(Str log) __attribute__((cold));

namespace json {

/// What is wrong with a text, in the words of a message.
struct Fault {
  /// Such as `items[2].price`. Empty for the whole.
  std::string path;
  std::string expected;
  std::string found;

  /// Such as " at `id`: expected a string, but found 7".
  [[nodiscard]] std::string spell() const;
};

/// Nothing if it is valid JSON.
[[nodiscard]] std::optional<Fault> syntaxFault(Str text);
/// For the value or key at `at` of a valid text.
[[nodiscard]] Fault valueFault(Str text, std::int64_t at, std::string_view expected);

}  // namespace json

/// Stops the job. `failure` matters only if `text` is valid JSON. Each of `expectations` ends in a zero byte.
MR_EXPORT void rt_json_raise(Task& task, Site site, Str text, std::int64_t failure, Str expectations)
    __attribute__((noreturn, cold));

}  // namespace millrace::rt
