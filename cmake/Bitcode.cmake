# Compiles the runtime's `rt_…` functions to one bitcode file, MILLRACE_BITCODE, made by the target `runtime_bitcode`.
# It has the bodies of the inline ones and the prototypes of the exported ones: see runtime/abi/linkage.h.
set(MILLRACE_BITCODE ${PROJECT_BINARY_DIR}/bitcode/helpers.bc)

set(MILLRACE_HELPERS_SOURCE ${PROJECT_BINARY_DIR}/bitcode/helpers.cpp)

block()
  set(source ${MILLRACE_HELPERS_SOURCE})
  set(lister ${CMAKE_CURRENT_LIST_DIR}/ListHelpers.cmake)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/*.h)
  list(TRANSFORM headers PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE header_paths)

  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} "-DHEADERS=${headers}" -DOUTPUT=${source} -P ${lister}
    DEPENDS ${header_paths} ${lister}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "Listing the runtime's helpers"
    VERBATIM)

  # -flto=thin stops the optimiser before it vectorises and unrolls, which is best decided after inlining.
  # Unlike -fno-unroll-loops, it leaves no mark on the loops that would forbid it then.
  add_custom_command(
    OUTPUT ${MILLRACE_BITCODE}
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++${CMAKE_CXX_STANDARD} ${MILLRACE_TARGET_FLAGS} -O2 -flto=thin -fPIC -g0
            -fno-stack-protector -I${PROJECT_SOURCE_DIR} -MD -MF ${MILLRACE_BITCODE}.d
            -c ${source} -o ${MILLRACE_BITCODE}
    DEPENDS ${source}
    DEPFILE ${MILLRACE_BITCODE}.d
    COMMENT "Compiling the runtime's helpers to bitcode"
    VERBATIM)
  add_custom_target(runtime_bitcode DEPENDS ${MILLRACE_BITCODE})
endblock()
