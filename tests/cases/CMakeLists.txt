# Each case is a test of the `mrc` executable, named by its path: cases/core/wordcount.
set(own_cache XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache)
# Each also runs as spilled/NAME, where all rows go to disk, and code is optimised however small its input.
function(add_test_both_ways name)
  foreach(each ${name} spilled/${name})
    add_test(NAME ${each} COMMAND ${PYTHON} ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
  endforeach()
  set_tests_properties(${name} PROPERTIES ENVIRONMENT ${own_cache})
  set_tests_properties(spilled/${name} PROPERTIES ENVIRONMENT "${own_cache};MILLRACE_SPILL_BYTES=2000;MILLRACE_OPTIMIZE=1")
endfunction()

file(GLOB_RECURSE cases CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/tests *.case)
foreach(case IN LISTS cases)
  cmake_path(REMOVE_EXTENSION case LAST_ONLY OUTPUT_VARIABLE name)
  add_test_both_ways(${name} run_cases.py $<TARGET_FILE:mrc> ${case})
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS ../*_differential.py ../*_examples.py)
# This one chooses its own ways of running.
list(FILTER scripts EXCLUDE REGEX /program_differential.py$)
add_test(NAME program_differential COMMAND ${PYTHON} program_differential.py $<TARGET_FILE:mrc>
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test_both_ways(${name} ${name}.py $<TARGET_FILE:mrc>)
endforeach()
add_test(NAME library_page COMMAND ${PYTHON} library_page.py WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
