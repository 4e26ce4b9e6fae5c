#pragma once

#include <memory>
#include <vector>

#include "runtime/columns/reading.h"

namespace millrace::rt {

/// The sources to go through in turn, whose views are FileViews: one for each run of files that are Parquet or are not.
/// `reading` must outlive them. Throws JobError.
[[nodiscard]] std::vector<std::unique_ptr<Source>> openFiles(const Reading& reading);

}  // namespace millrace::rt
