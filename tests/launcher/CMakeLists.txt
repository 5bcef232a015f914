tutti_mpi_program(launcher_actor actor.c)

# Stand-ins for what a user may have: another MPI, a program linked to it, and a library with much static TLS.
function(launcher_fixture target)
    set(folder ${PROJECT_BINARY_DIR}/tests/fixtures)
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder} LIBRARY_OUTPUT_DIRECTORY ${folder}
                                               ${ARGN})
endfunction()

add_library(launcher_decoy SHARED decoy.c)
launcher_fixture(launcher_decoy OUTPUT_NAME mpi SOVERSION 40)

add_executable(launcher_linked which_library.c)
target_compile_definitions(launcher_linked PRIVATE LINKED)
target_link_libraries(launcher_linked PRIVATE launcher_decoy)
target_link_options(launcher_linked PRIVATE LINKER:--disable-new-dtags LINKER:-z,now)
launcher_fixture(launcher_linked)

add_executable(launcher_opener which_library.c)
target_link_libraries(launcher_opener PRIVATE ${CMAKE_DL_LIBS})
launcher_fixture(launcher_opener)

add_library(launcher_tls SHARED large_tls.c)
launcher_fixture(launcher_tls)

foreach(topic command_line installation placement surroundings swap)
    tutti_python_test(launcher.${topic} test_${topic})
endforeach()
tutti_python_test(launcher.endings test_endings AT_ONCE 4)
tutti_python_test(launcher.streams test_streams AT_ONCE 2)
