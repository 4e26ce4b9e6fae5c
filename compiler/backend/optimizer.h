#pragma once

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace millrace::backend {

/// Inlines the runtime's helpers and optimises for `machine`.
///
/// A function marked both `cold` and `optsize` is only tidied, and takes the quick path to machine code. Unless
/// `machine` is a quick one, throws std::logic_error if the module is malformed.
void optimize(llvm::Module& module, llvm::TargetMachine& machine);

/// Has AddressSanitizer check the module's loads and stores, those of inlined helpers included.
void addSanitizerChecks(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace millrace::backend
