# `millrace_llvm`: the parts of LLVM that the compiler uses. Linked statically, it starts in less than half the time.
find_package(LLVM REQUIRED CONFIG)

add_library(millrace_llvm INTERFACE)
target_include_directories(millrace_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(millrace_llvm INTERFACE
  LLVMBitReader LLVMCore LLVMLinker LLVMOrcJIT LLVMPasses LLVMX86CodeGen LLVMX86Desc LLVMX86Info)
# Without PIE, the loader need not relocate LLVM's tables at every start.
target_link_options(millrace_llvm INTERFACE -no-pie LINKER:--gc-sections LINKER:--as-needed)
