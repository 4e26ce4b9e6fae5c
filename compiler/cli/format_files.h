// `mrc fmt`.
#pragma once

#include "compiler/cli/request.h"

namespace millrace::cli {

/// Gives the exit status.
[[nodiscard]] int formatFiles(const Request& request);

}  // namespace millrace::cli
