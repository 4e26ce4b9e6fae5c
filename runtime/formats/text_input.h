#pragma once

#include <memory>

#include "runtime/columns/reading.h"
#include "runtime/storage/rewindable_input.h"

namespace millrace::rt {

/// Whether the lines at the start of a text end in CR alone.
[[nodiscard]] bool hasOnlyReturns(Input& input, const std::string& name);

/// As Reading::open(). A delimited file whose lines end in CR alone, as Excel for the Mac can save it, gets LF in their
/// place.
[[nodiscard]] std::shared_ptr<RewindableInput> openRewindable(const Reading& reading, const FileRead& file);

}  // namespace millrace::rt
