find_package(mongoc-1.0 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(millrace_mongodb MODULE ${sources})
target_link_libraries(millrace_mongodb PRIVATE millrace_runtime mongo::mongoc_shared simdutf::simdutf TBB::tbb)
target_precompile_headers(millrace_mongodb REUSE_FROM common_headers)
target_link_options(millrace_mongodb PRIVATE LINKER:-Bsymbolic-functions LINKER:--no-undefined LINKER:--as-needed)
