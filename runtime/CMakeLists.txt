find_package(FastFloat REQUIRED)
find_package(simdutf REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

# Each component depends only on those above it.
millrace_component(rt_memory memory)
millrace_component(rt_abi abi rt_memory simdutf::simdutf)
millrace_component(rt_values values rt_abi FastFloat::fast_float fmt::fmt-header-only ${UTF8PROC_LIBRARY})
millrace_component(rt_storage storage rt_abi)
millrace_component(rt_formats formats rt_storage rt_values)
millrace_component(rt_shuffle shuffle rt_values TBB::tbb)
millrace_component(rt_exec exec rt_formats rt_shuffle)
