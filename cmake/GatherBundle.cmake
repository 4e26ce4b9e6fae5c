# A script: copies LAUNCHER, RUNTIME and the libraries in LIBRARY_DIR that it needs to OUTPUT_DIR, ready to ship.
# libraries.txt there names the libraries, each after those that it needs.
cmake_minimum_required(VERSION 3.29)

function(ship path strip_option)
  cmake_path(GET path FILENAME name)
  execute_process(COMMAND ${STRIP} ${strip_option} ${path} -o ${OUTPUT_DIR}/${name} COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${PATCHELF} --remove-rpath ${OUTPUT_DIR}/${name} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(ship_with_dependencies path strip_option)
  execute_process(COMMAND ${PATCHELF} --print-needed ${path} OUTPUT_VARIABLE needed COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[^\n]+" needed "${needed}")
  foreach(name IN LISTS needed)
    # What the environment lacks is part of glibc.
    if(EXISTS ${LIBRARY_DIR}/${name} AND NOT name IN_LIST shipped)
      ship_with_dependencies(${LIBRARY_DIR}/${name} --strip-unneeded)
    endif()
  endforeach()
  ship(${path} ${strip_option})
  cmake_path(GET path FILENAME name)
  list(APPEND shipped ${name})
  return(PROPAGATE shipped)
endfunction()

file(REMOVE_RECURSE ${OUTPUT_DIR})
file(MAKE_DIRECTORY ${OUTPUT_DIR})
ship(${LAUNCHER} --strip-all)
# The runtime keeps its symbols, for profilers.
ship_with_dependencies(${RUNTIME} --strip-debug)
list(JOIN shipped "\n" lines)
file(WRITE ${OUTPUT_DIR}/libraries.txt "${lines}\n")
