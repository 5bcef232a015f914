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

foreach(case IN LISTS cases)
    tutti_python_test(docs.${case} test_${case})
endforeach()
