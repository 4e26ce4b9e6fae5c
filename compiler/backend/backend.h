#pragma once

// From LLVM IR to a running job or an executable.

#include <filesystem>
#include <span>
#include <string>

#include "compiler/codegen/unit.h"

namespace millrace::backend {

/// Compiles for this processor and runs the script. `arguments` starts with the name to show in help.
/// Returns the exit status.
int runJit(codegen::Unit unit, std::span<const std::string> arguments);

/// Writes one executable that runs on any x86-64-v2 Linux. Throws std::runtime_error if it cannot.
void buildExecutable(codegen::Unit unit, const std::filesystem::path& output);

/// The IR that `runJit` would turn into machine code.
[[nodiscard]] std::string optimizedIr(codegen::Unit unit);

}  // namespace millrace::backend
