#pragma once

#include "runtime/exec/command_line.h"

namespace millrace::rt {

/// Runs a built job as Hadoop Streaming's mapper, combiner or reducer, and gives the exit status.
[[nodiscard]] int runStreaming(const Program& program, JobOptions options);

}  // namespace millrace::rt
