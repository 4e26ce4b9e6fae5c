#pragma once

#include "runtime/abi/stage.h"
#include "runtime/columns/reading.h"

namespace millrace::rt {

struct Job;

/// One pass over the files of a feed, for the columns and filters that its loop has. Throws JobError.
[[nodiscard]] Reading readingFor(Job& job, const Feed& feed);

}  // namespace millrace::rt
