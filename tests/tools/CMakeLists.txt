file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM module)
  string(REPLACE test_ tools/ name ${module})
  add_python_test(${name} -m unittest tools.${module})
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped="
    ENVIRONMENT "MRC=$<TARGET_FILE:mrc>;CMAKE=${CMAKE_COMMAND}")
endforeach()
