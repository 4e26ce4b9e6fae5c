add_library(fault_injector MODULE fault_injector.cpp)
set_target_properties(fault_injector PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(fault_injector PRIVATE millrace_options ${CMAKE_DL_LIBS})

# scripts/test makes this environment.
set(servers_python ${PROJECT_SOURCE_DIR}/tests/.servers/bin/python)
set(faults durability/faults.py $<TARGET_FILE:mrc> $<TARGET_FILE:fault_injector>)
function(add_python_test name)
  add_test(NAME ${name} COMMAND ${servers_python} ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
endfunction()

add_python_test(faults/files ${faults} files)
add_python_test(faults/mongodb mongod.py standalone ${servers_python} ${faults} mongodb)
foreach(kind standalone replica_set)
  add_python_test(mongodb/${kind} mongod.py ${kind} ${servers_python} run_cases.py $<TARGET_FILE:mrc> mongodb)
endforeach()
