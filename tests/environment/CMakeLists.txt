tutti_mpi_program(environment_workload workload.c)
tutti_mpi_program(environment_children children.c)
tutti_mpi_program(environment_confine confine.c)
tutti_mpi_program(environment_tour tour.c)
target_link_libraries(environment_tour PRIVATE shmem)

tutti_mpi_test(environment_children RANKS 2 ARGS $<TARGET_FILE:mpiexec> $<TARGET_FILE:environment_workload>)

add_test(NAME environment.kills
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/kills.py ${PROJECT_BINARY_DIR} 1 20)
set_tests_properties(environment.kills PROPERTIES TIMEOUT 180)

set(classes Containers Settings)

# A sanitized library runs neither under Valgrind nor in a small address space.
if(NOT TUTTI_SANITIZE)
    list(APPEND classes Valgrind)

    add_library(environment_scarcity MODULE scarcity.c)
    set_target_properties(environment_scarcity PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fixtures)
    foreach(class Limits Allocations Kernel)
        tutti_python_test(environment.shortages.${class} test_shortages.${class} TIMEOUT 900)
    endforeach()

    include(CheckCSourceCompiles)
    set(CMAKE_REQUIRED_FLAGS -fsanitize=address)
    check_c_source_compiles("int main(void) { return 0; }" HAVE_ADDRESS_SANITIZER)
    if(HAVE_ADDRESS_SANITIZER)
        tutti_mpi_program(environment_workload_asan workload.c)
        target_compile_options(environment_workload_asan PRIVATE -fsanitize=address)
        target_link_options(environment_workload_asan PRIVATE -fsanitize=address)
        list(APPEND classes AddressSanitizer)
    endif()
endif()

foreach(class IN LISTS classes)
    tutti_python_test(environment.${class} test_environment.${class})
endforeach()
