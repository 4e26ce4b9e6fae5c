#pragma once

// What the JIT and built executables share: from a module to an object file.

#include <memory>
#include <string_view>

namespace llvm {
class MemoryBuffer;
class Module;
class TargetMachine;
}  // namespace llvm

namespace millrace::backend {

/// This very processor, with all that it can do. A quick one picks instructions and registers without thought.
[[nodiscard]] std::unique_ptr<llvm::TargetMachine> hostMachine(bool isQuick = false);

/// Any processor of a level such as "x86-64-v2".
[[nodiscard]] std::unique_ptr<llvm::TargetMachine> portableMachine(std::string_view level);

/// Optimises `module` in place, and returns it as position-independent code with unwind tables.
[[nodiscard]] std::unique_ptr<llvm::MemoryBuffer> compileToObject(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace millrace::backend
