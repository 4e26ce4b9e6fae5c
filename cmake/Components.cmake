# No fused multiply-add: results must not depend on the processor.
set(MILLRACE_TARGET_FLAGS -march=x86-64-v2 -ffp-contract=off)

# What every piece of the project's own code is compiled with.
add_library(millrace_options INTERFACE)
target_include_directories(millrace_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(millrace_options INTERFACE
  ${MILLRACE_TARGET_FLAGS} -pthread -Wall -Wextra -Wshadow -Werror -Wno-missing-designated-field-initializers)
target_link_options(millrace_options INTERFACE -pthread)

# Parsing libraries' headers would take three quarters of the time to compile or lint a file. So targets share them,
# precompiled: millrace_precompile(NAME HEADER...) makes a set of the standard library's and these.
function(millrace_precompile name)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cpp CONTENT "")
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
  target_link_libraries(${name} PRIVATE millrace_options)
  target_precompile_headers(${name} PRIVATE
    <algorithm> <array> <atomic> <bit> <charconv> <chrono> <cmath> <condition_variable> <cstring> <deque> <expected>
    <filesystem> <format> <functional> <map> <memory> <mutex> <numeric> <optional> <ranges> <set> <span> <string>
    <thread> <unordered_map> <unordered_set> <variant> <vector> <immintrin.h> ${ARGN})
  # The cache can then tell that it has not changed. It must not itself come from there, as it names this checkout.
  target_compile_options(${name} PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
  set_target_properties(${name} PROPERTIES CXX_COMPILER_LAUNCHER "")
endfunction()

# A component uses the set that MILLRACE_HEADERS names.
millrace_precompile(common_headers
  <simdutf.h> <tbb/enumerable_thread_specific.h> <tbb/parallel_for.h> <tbb/parallel_for_each.h> <tbb/task_arena.h>)
set(MILLRACE_HEADERS common_headers)

# A folder of sources as one library: millrace_component(NAME FOLDER [DEPENDENCY...]).
function(millrace_component name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${name} PUBLIC millrace_options ${ARGN})
  target_precompile_headers(${name} REUSE_FROM ${MILLRACE_HEADERS})
endfunction()

# A folder of GoogleTest sources as one program: millrace_unit_tests(FOLDER [DEPENDENCY...]).
function(millrace_unit_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_test ${sources})
  set_target_properties(${folder}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  if(NOT TARGET test_headers)
    millrace_precompile(test_headers <random> <gmock/gmock.h> <gtest/gtest.h> <tbb/task_arena.h>)
    target_compile_options(test_headers PRIVATE -O1)
  endif()
  target_precompile_headers(${folder}_test REUSE_FROM test_headers)
  # Precompiled headers fit only code that is compiled as they were, for a library.
  set_target_properties(${folder}_test PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${folder}_test PRIVATE -O1 -fPIC)
  target_link_libraries(${folder}_test PRIVATE millrace_options GTest::gtest_main GTest::gmock ${ARGN})
  add_test(NAME unit/${folder} COMMAND ${folder}_test)
endfunction()
