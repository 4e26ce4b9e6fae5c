# Arrow's own CMake package would look for all of its dependencies, though only these two libraries are linked.
find_library(ARROW_LIBRARY arrow REQUIRED)
find_library(PARQUET_LIBRARY parquet REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(millrace_parquet MODULE ${sources})
target_link_libraries(millrace_parquet PRIVATE
  millrace_runtime ${PARQUET_LIBRARY} ${ARROW_LIBRARY} simdutf::simdutf TBB::tbb)
target_precompile_headers(millrace_parquet REUSE_FROM common_headers)
target_link_options(millrace_parquet PRIVATE LINKER:-Bsymbolic-functions LINKER:--no-undefined LINKER:--as-needed)
