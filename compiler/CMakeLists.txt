# Data flows one way, and each component depends only on those above it.
millrace_component(mrc_diagnostics diagnostics rt_abi ${UTF8PROC_LIBRARY})
add_subdirectory(embedded)
millrace_component(mrc_codegen codegen millrace_llvm mrc_embedded)
