cmake_minimum_required(VERSION 3.29)
project(Millrace VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
# Assertions guard our own invariants and stay on; hot loops have none.
set(CMAKE_CXX_FLAGS_RELEASE -O2)

include(cmake/Components.cmake)
include(cmake/Bitcode.cmake)
include(cmake/Llvm.cmake)

find_package(TBB REQUIRED)
find_package(fmt REQUIRED)

add_subdirectory(runtime)
add_subdirectory(compiler)
add_subdirectory(packaging)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  find_package(GTest REQUIRED)
  enable_testing()
  add_subdirectory(tests)
endif()
