add_library(mrc_cli STATIC request.cpp)
target_link_libraries(mrc_cli PUBLIC mrc_diagnostics rt_abi)

add_executable(mrc main.cpp)
target_compile_definitions(mrc PRIVATE MILLRACE_VERSION="${PROJECT_VERSION}")
# The runtime comes first, so that no symbol is taken from a static copy of one of its components.
target_link_libraries(mrc PRIVATE millrace_runtime mrc_cli mrc_driver mrc_backend)
