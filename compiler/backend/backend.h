#pragma once

// From LLVM IR to a running job or an executable.

#include <filesystem>
#include <span>
#include <string>

#include "compiler/codegen/unit.h"
#include "runtime/abi/program.h"

namespace millrace::backend {

/// Compiles for this processor. The code stays loaded until the process ends.
[[nodiscard]] const rt::Program& loadProgram(codegen::Unit unit);

/// Loads the script on a large stack, and runs it on this thread. `arguments` starts with the name to show in help.
/// Returns the exit status.
int runJit(codegen::Unit unit, std::span<const std::string> arguments);

/// Writes one executable that runs on any x86-64-v2 Linux. Throws std::runtime_error if it cannot.
void buildExecutable(codegen::Unit unit, const std::filesystem::path& output);

/// The IR that `runJit` would turn into machine code.
[[nodiscard]] std::string optimizedIr(codegen::Unit unit);

}  // namespace millrace::backend
