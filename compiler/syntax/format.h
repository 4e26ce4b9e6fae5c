#pragma once

#include <optional>
#include <string>

#include "compiler/diagnostics/diagnostics.h"

namespace millrace {

/// The script with its spaces, indentation and blank lines in order. Its line breaks, comments and tokens stay as they
/// are. Nothing if it has a syntax error, which is added.
[[nodiscard]] std::optional<std::string> formatScript(const SourceFile& file, Diagnostics& diagnostics);

}  // namespace millrace
