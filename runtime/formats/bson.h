#pragma once

#include <string_view>

#include "runtime/abi/values.h"

namespace millrace::rt {

/// Appends a BSON document as the relaxed Extended JSON that mongoexport would write, whose strings have yet to be
/// checked for UTF-8. `document` has padding after it. Throws JobError if it is malformed.
void appendBsonAsJson(Task& task, Str& json, std::string_view document);

}  // namespace millrace::rt
