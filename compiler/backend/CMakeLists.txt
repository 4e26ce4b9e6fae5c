millrace_component(mrc_backend ${CMAKE_CURRENT_SOURCE_DIR} mrc_codegen millrace_runtime)
add_dependencies(mrc_backend bundle)

# `mrc build` finds its parts by these paths, with no environment activated.
find_program(LLD ld.lld HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libc.so.6
  OUTPUT_VARIABLE libc OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(REAL_PATH ${libc} libc)
cmake_path(GET libc PARENT_PATH glibc_dir)
set_property(SOURCE executable.cpp PROPERTY COMPILE_DEFINITIONS
  MILLRACE_BUNDLE_DIR="${MILLRACE_BUNDLE_DIR}" MILLRACE_LINKER="${LLD}" MILLRACE_GLIBC_DIR="${glibc_dir}")
