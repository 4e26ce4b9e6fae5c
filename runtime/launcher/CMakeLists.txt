add_library(launcher_cache STATIC cache.cpp files.cpp)
target_link_libraries(launcher_cache PUBLIC millrace_options)
add_executable(launcher main.cpp)
set_target_properties(launcher PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(launcher PRIVATE launcher_cache ${ZSTD_LIBRARY} ${CMAKE_DL_LIBS})
# It runs on any x86-64, if only to say that the processor is too old.
set_source_files_properties(cache.cpp files.cpp main.cpp PROPERTIES COMPILE_OPTIONS -march=x86-64)
# Before glibc 2.34, a program has threads only if it starts with libpthread.
target_link_options(launcher PRIVATE LINKER:--gc-sections LINKER:--no-as-needed -lpthread)
# The sanitizers must export their functions, and find the C++ library that they wrap at the start.
if(NOT MILLRACE_SANITIZE)
  target_link_options(launcher PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
endif()

# The folder MILLRACE_BUNDLE_DIR holds all that `mrc build` adds to a job.
set(MILLRACE_BUNDLE_DIR ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/bundle CACHE INTERNAL "")
find_program(PATCHELF patchelf REQUIRED)
find_program(LLVM_STRIP llvm-strip REQUIRED)
find_program(ZSTD zstd REQUIRED)
find_program(LLD ld.lld HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
# Jobs are linked against the oldest glibc that they may meet, which is the toolchain's.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libc.so.6
  OUTPUT_VARIABLE libc OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(REAL_PATH ${libc} libc)
cmake_path(GET libc PARENT_PATH glibc_dir)
set(gatherer ${PROJECT_SOURCE_DIR}/cmake/GatherBundle.cmake)
add_custom_command(
  OUTPUT ${MILLRACE_BUNDLE_DIR}/libraries.txt
  COMMAND ${CMAKE_COMMAND} -DLAUNCHER=$<TARGET_FILE:launcher> -DRUNTIME=$<TARGET_FILE:millrace_runtime>
          -Dparquet=$<TARGET_FILE:millrace_parquet> -Dmongodb=$<TARGET_FILE:millrace_mongodb> -DLIBRARY_DIR=${LLVM_LIBRARY_DIR} -DPATCHELF=${PATCHELF}
          -DLLD=${LLD} -DGLIBC_DIR=${glibc_dir} -DSTRIP=${LLVM_STRIP} -DZSTD=${ZSTD} -DOUTPUT_DIR=${MILLRACE_BUNDLE_DIR} -P ${gatherer}
  DEPENDS launcher millrace_runtime millrace_parquet millrace_mongodb ${gatherer}
  COMMENT "Gathering what built executables carry"
  VERBATIM)
add_custom_target(bundle DEPENDS ${MILLRACE_BUNDLE_DIR}/libraries.txt)
