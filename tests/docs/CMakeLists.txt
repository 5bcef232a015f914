# The manual: its commands, its facts, and its worked example.
tutti_mpi_program(docs_solver solver.c)

# The example links the engine anew.
get_target_property(rooms tutti LINK_LIBRARIES)
list(FILTER rooms INCLUDE REGEX ^tutti_)
list(TRANSFORM rooms REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
file(GENERATE OUTPUT objects.txt CONTENT "$<JOIN:${rooms},\n>")

set(cases facts.Settings facts.Pages example.Algorithm commands.Flags)
# The reader's commands have no sanitizer's flags.
if(NOT TUTTI_SANITIZE)
    list(APPEND cases commands.OneHost commands.Hosts)
endif()

set(environment BUILD=${PROJECT_BINARY_DIR} PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}:${PROJECT_SOURCE_DIR}/tests/launcher
                COMPILER=${CMAKE_C_COMPILER} PROGRAM_FLAGS=$<$<BOOL:${TUTTI_SANITIZE}>:-fsanitize=address,undefined>)
foreach(case IN LISTS cases)
    add_test(NAME docs.${case} COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/hosts/run_cases.py test_${case})
    set_tests_properties(docs.${case} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
endforeach()
