add_executable(mrc main.cpp format_files.cpp request.cpp run_tests.cpp)
# The runtime comes first, so that no symbol is taken from a static copy of one of its components.
target_link_libraries(mrc PRIVATE millrace_runtime mrc_repl mrc_lsp mrc_submit mrc_driver mrc_backend)
