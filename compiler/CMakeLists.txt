# Data flows one way, and each component depends only on those above it.
millrace_component(mrc_diagnostics diagnostics rt_abi ${UTF8PROC_LIBRARY})
include(${PROJECT_SOURCE_DIR}/cmake/Antlr.cmake)
millrace_component(mrc_syntax syntax mrc_diagnostics)
target_link_libraries(mrc_syntax PRIVATE mrc_grammar)
add_subdirectory(embedded)
millrace_component(mrc_codegen codegen millrace_llvm mrc_embedded)
add_subdirectory(backend)
add_subdirectory(cli)
