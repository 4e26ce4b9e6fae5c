#pragma once

// From LLVM IR to a running job or an executable.

#include <filesystem>
#include <functional>
#include <set>
#include <span>
#include <string>

#include "compiler/codegen/unit.h"
#include "runtime/abi/carried_plugin.h"
#include "runtime/abi/program.h"

namespace millrace::backend {

/// Compiles for this processor. The code stays loaded until the process ends.
[[nodiscard]] const rt::Program& loadProgram(codegen::Unit unit);

/// The same, but it comes from the cache if code of this `identity` has been compiled before. That stands for all that
/// the unit depends on, and if empty keeps it out of the cache.
[[nodiscard]] const rt::Program& loadProgram(std::string_view identity, const std::function<codegen::Unit()>& generate);
[[nodiscard]] bool isCached(std::string_view identity);
/// As loadProgram, but as a shared library in a file, where debuggers and profilers find its names and lines.
[[nodiscard]] const rt::Program& loadForDebugging(std::string_view identity, codegen::Unit unit);

/// A shared library with `extern fn`s.
struct ForeignLibrary {
  /// A name without a slash is left to the system's search when the job runs, and any other file is carried.
  std::string path;
  /// By a `@library`, and not by `--library`.
  bool isDeclared = false;
};

/// Writes one executable that runs on any x86-64-v2 Linux. Throws std::runtime_error if it cannot.
void buildExecutable(codegen::Unit unit, const std::filesystem::path& output,
                     std::span<const ForeignLibrary> libraries = {}, const std::set<rt::Plugin>& plugins = {});

/// The IR that `loadProgram` would turn into machine code.
[[nodiscard]] std::string optimizedIr(codegen::Unit unit);

}  // namespace millrace::backend
