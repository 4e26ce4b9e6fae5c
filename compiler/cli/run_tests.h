// `mrc test`.
#pragma once

#include "compiler/cli/request.h"

namespace millrace::cli {

/// Runs each test as a job of its own, and gives the exit status.
[[nodiscard]] int runTests(const Request& request);

}  // namespace millrace::cli
