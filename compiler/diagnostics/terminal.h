// Errors on standard error: in colour if that is a terminal, and without passwords.
#pragma once

#include <exception>
#include <string_view>

#include "compiler/diagnostics/diagnostics.h"

namespace millrace {

/// After "error: ".
void reportError(std::string_view message);
void reportError(const std::exception& error);
void reportErrors(const Diagnostics& diagnostics);

}  // namespace millrace
