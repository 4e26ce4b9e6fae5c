# What `cmake --install` puts where. Every part is found relative to `mrc`, so the tree can be moved.
option(MILLRACE_INSTALL_DEPENDENCIES "Install the toolchain's libraries and linker too, where no package manager will" ON)
find_program(PYTHON python3 HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

set(libraries millrace_runtime millrace_parquet millrace_mongodb)
# Otherwise CMake keeps room in their search path with an empty entry, which the loader takes for the current folder.
set_target_properties(mrc ${libraries} PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(TARGETS mrc DESTINATION bin)
install(TARGETS ${libraries} DESTINATION lib/millrace)
install(DIRECTORY ${MILLRACE_BUNDLE_DIR} DESTINATION lib/millrace PATTERN ld.lld EXCLUDE)

cmake_path(GET LLVM_LIBRARY_DIR PARENT_PATH environment)
configure_file(FinishInstall.cmake.in FinishInstall.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/FinishInstall.cmake)

set(root ${PROJECT_SOURCE_DIR})
install(FILES ${root}/LICENSE ${root}/README.md DESTINATION share/doc/millrace)
install(DIRECTORY ${root}/docs ${root}/examples ${root}/editors DESTINATION share/doc/millrace)
install(FILES mrc.bash DESTINATION share/bash-completion/completions RENAME mrc)
