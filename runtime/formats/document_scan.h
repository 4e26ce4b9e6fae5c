// scanText() for records that are not lines. Each is one field, which takes in the byte at its end.
#pragma once

#include "runtime/formats/text_scan.h"

namespace millrace::rt {

[[nodiscard]] Scan scanJsonObjects(const ScanRequest& request);
[[nodiscard]] Scan scanBsonDocuments(const ScanRequest& request);

/// The likeliest start of the first outermost object from `begin` on, or `end` if there seems to be none.
[[nodiscard]] std::uint32_t guessObjectStart(const char* text, std::uint32_t begin, std::uint32_t end);

}  // namespace millrace::rt
