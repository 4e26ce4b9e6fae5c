# scripts/test makes the environment that holds Spark.
foreach(name examples language faults)
  add_python_test(cluster/${name} -m unittest cluster.test_${name})
  # Spark's processes keep both of two cores busy.
  set_tests_properties(cluster/${name} PROPERTIES ENVIRONMENT MRC=$<TARGET_FILE:mrc> PROCESSORS 2)
endforeach()

file(STRINGS cases.txt cases REGEX "^[^#]")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cases.txt)
foreach(case IN LISTS cases)
  add_python_test(submitted/${case} cluster/stand_in.py run_cases.py $<TARGET_FILE:mrc> cases/${case}.case)
endforeach()
add_python_test(submitted/table_differential cluster/stand_in.py table_differential.py $<TARGET_FILE:mrc> --no-build --count 2)
set_tests_properties(submitted/guessing/late-rows PROPERTIES ENVIRONMENT MILLRACE_SURVEY_BYTES=1)
