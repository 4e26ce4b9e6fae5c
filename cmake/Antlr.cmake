# The lexer and parser that ANTLR generates from grammar/, with its runtime, as the library `mrc_grammar`.
# Their headers are system headers, and their sources are not held to the project's warnings.
find_program(ANTLR_TOOL antlr4 REQUIRED)
find_path(ANTLR_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
find_library(ANTLR_LIBRARY libantlr4-runtime.a REQUIRED)

block()
  # The tool is a script that runs whichever `java` it finds; the one beside it is known to be new enough.
  cmake_path(GET ANTLR_TOOL PARENT_PATH tools)
  set(grammars ${PROJECT_SOURCE_DIR}/grammar/MillraceLexer.g4 ${PROJECT_SOURCE_DIR}/grammar/MillraceParser.g4)
  set(folder ${CMAKE_BINARY_DIR}/grammar)
  set(generated
    ${folder}/MillraceLexer.cpp ${folder}/MillraceLexer.h ${folder}/MillraceParser.cpp ${folder}/MillraceParser.h)

  add_custom_command(
    OUTPUT ${generated}
    COMMAND ${CMAKE_COMMAND} -E env --modify PATH=path_list_prepend:${tools}
      ${ANTLR_TOOL} -Dlanguage=Cpp -Werror -no-listener -package millrace::grammar -Xexact-output-dir -o ${folder}
      ${grammars}
    DEPENDS ${grammars}
    COMMENT "Generating the lexer and parser"
    VERBATIM)

  add_library(mrc_grammar STATIC ${generated})
  target_compile_definitions(mrc_grammar PUBLIC ANTLR4CPP_STATIC)
  target_compile_options(mrc_grammar PRIVATE -w)
  target_include_directories(mrc_grammar SYSTEM PUBLIC ${ANTLR_INCLUDE_DIR} ${folder})
  target_link_libraries(mrc_grammar PUBLIC ${ANTLR_LIBRARY})
endblock()
