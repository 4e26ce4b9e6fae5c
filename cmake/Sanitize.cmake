# The `sanitize` preset: one build for both the test suite and the fuzzers.
string(JOIN " " CMAKE_CXX_FLAGS_RELEASE
  -O1 -gline-tables-only -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS
  -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
  # This looks for a signature before each function that is called by pointer, and generated code has none.
  -fno-sanitize=function
  -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth)

target_compile_definitions(millrace_options INTERFACE MILLRACE_SANITIZE)
# The helpers' bitcode needs it too, since it allocates as the runtime does.
list(APPEND MILLRACE_TARGET_FLAGS -DMILLRACE_SANITIZE)

target_compile_options(millrace_options INTERFACE "SHELL:-include ${CMAKE_CURRENT_LIST_DIR}/extern_format.h")
# The sanitizers' own functions are in each executable, so a library must leave them undefined.
target_link_options(millrace_options INTERFACE LINKER:-z,undefs)

# With a patchelf that does nothing, built executables carry only the project's libraries, and find the toolchain's.
find_program(PATCHELF true REQUIRED)
