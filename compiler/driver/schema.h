#pragma once

#include <string>
#include <utility>

#include "runtime/abi/options.h"

namespace millrace {

/// The `columns=` that a `read` with these arguments would guess from all of its input, and after it any notes on that.
/// Throws rt::JobError, also for a malformed row.
[[nodiscard]] std::pair<std::string, std::string> describeSchema(const rt::Options& arguments);

}  // namespace millrace
