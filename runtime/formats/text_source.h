#pragma once

// The morsels of every format but Parquet.
//
// A file is cut at fixed offsets, and a morsel owns the records that start in its bytes. Whether a newline ends a
// record depends on all the text before it, so load() guesses where the first one starts, and confirm() compares that
// with where the previous morsel's last record ended. A wrong guess costs a second scan and never changes a row.
//
// A stream has to be read in order anyway, so claim() cuts it exactly, and the rest is parallel just the same.

#include <memory>
#include <vector>

#include "runtime/columns/reading.h"

namespace millrace::rt {

/// The files of these numbers, as FileViews. `reading` must outlive it.
[[nodiscard]] std::unique_ptr<Source> openText(const Reading& reading, std::vector<std::size_t> files);

}  // namespace millrace::rt
