# A script: writes OUTPUT, a C++ file that refers to every `rt_…` name that HEADERS declare.
cmake_minimum_required(VERSION 3.29)

set(includes "")
set(names "")
foreach(header IN LISTS HEADERS)
  file(READ ${header} text)
  string(REGEX MATCHALL "\n(\\[\\[[a-z_:, ]+\\]\\] )*MR_(INLINE|EXPORT)[^;{}]*" declarations "${text}")
  foreach(declaration IN LISTS declarations)
    if(declaration MATCHES "[^A-Za-z0-9_](rt_[A-Za-z0-9_]+)")
      list(APPEND names "    reinterpret_cast<const void*>(&${CMAKE_MATCH_1}),")
      list(APPEND includes "#include \"${header}\"")
    endif()
  endforeach()
endforeach()

foreach(lines IN ITEMS includes names)
  list(REMOVE_DUPLICATES ${lines})
  list(JOIN ${lines} "\n" ${lines})
endforeach()

# An unchanged file keeps its time, so that nothing is rebuilt.
file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [[
@includes@

using namespace millrace::rt;  // NOLINT(google-build-using-namespace)

// NOLINTNEXTLINE(misc-use-internal-linkage): being visible is what keeps the helpers.
extern const void* const millrace_helpers[] = {
@names@
};
]])
