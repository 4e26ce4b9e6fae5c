find_package(CLI11 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(simdutf REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)
find_library(MD_LIBRARY libmd.a REQUIRED)
find_library(PCRE2_LIBRARY libpcre2-8.a REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_library(Z_LIBRARY libz.a REQUIRED)
find_library(ZSTD_LIBRARY libzstd.a REQUIRED)

# Each component depends only on those above it.
millrace_component(rt_memory memory)
millrace_component(rt_abi abi rt_memory simdutf::simdutf)
millrace_component(rt_values values rt_abi FastFloat::fast_float fmt::fmt-header-only ${UTF8PROC_LIBRARY})
millrace_component(rt_time time rt_values)
include(time/ZoneFiles.cmake)
millrace_component(rt_text text rt_values ${MD_LIBRARY} ${PCRE2_LIBRARY} ${Z_LIBRARY})
millrace_component(rt_json json rt_values)
millrace_component(rt_summaries summaries rt_values)
millrace_component(rt_storage storage rt_abi TBB::tbb ${ISAL_LIBRARY} ${ZSTD_LIBRARY} ${CMAKE_DL_LIBS})
millrace_component(rt_shuffle shuffle rt_values TBB::tbb)
millrace_component(rt_columns columns rt_storage rt_time rt_json rt_shuffle)
millrace_component(rt_formats formats rt_columns rt_text)
millrace_component(rt_spill spill rt_shuffle rt_storage)
millrace_component(rt_join join rt_shuffle)
millrace_component(rt_updates updates rt_formats)
millrace_component(rt_watch watch rt_abi)
millrace_component(rt_exec exec rt_watch rt_updates rt_join rt_spill CLI11::CLI11 ${CMAKE_DL_LIBS})
millrace_component(rt_cluster cluster rt_exec)
millrace_component(rt_entry entry rt_cluster)

# The library that jobs run against. It exports every symbol, since inlined helpers may refer to any of them.
# A program that links a component as well must link this first, or it would have two of each.
get_directory_property(components BUILDSYSTEM_TARGETS)
list(FILTER components INCLUDE REGEX "^rt_")
list(TRANSFORM components REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
# Quick code calls the inline helpers, in place of compiling them.
add_library(millrace_runtime SHARED ${objects} ${MILLRACE_HELPERS_SOURCE})
add_dependencies(millrace_runtime runtime_bitcode)
target_link_libraries(millrace_runtime PUBLIC millrace_options PRIVATE ${components})
target_link_options(millrace_runtime PRIVATE LINKER:-Bsymbolic-functions LINKER:--no-undefined LINKER:--as-needed
  # Arrow has its own zlib and zstd, which these must not stand in for.
  LINKER:--exclude-libs,libz.a:libzstd.a)

add_subdirectory(plugins/parquet)
add_subdirectory(plugins/mongodb)
add_subdirectory(launcher)
