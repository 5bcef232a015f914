# Deadlock reports, `tutti status` and time-outs. The cases mostly sleep, so each test runs its own at once.
find_package(Threads REQUIRED)
tutti_mpi_program(deadlock_actor actor.c)
tutti_mpi_program(deadlock_shmem_actor shmem_actor.c)
target_link_libraries(deadlock_shmem_actor PRIVATE shmem)
foreach(actor deadlock_actor deadlock_shmem_actor)
    target_link_libraries(${actor} PRIVATE Threads::Threads)
    target_compile_options(${actor} PRIVATE -g -fno-optimize-sibling-calls)
endforeach()

function(deadlock_test name)
    add_test(NAME deadlock.${name} COMMAND Python3::Interpreter -B test_reports.py ${ARGN}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set(environment BUILD=${PROJECT_BINARY_DIR} HAS_LIBDW=$<BOOL:${LIBDW_FOUND}>
                    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/launcher:${PROJECT_SOURCE_DIR}/tests/hosts)
    set_tests_properties(deadlock.${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
endfunction()

deadlock_test(reports Certain Status)
deadlock_test(near_misses NearMisses)
if(UCX_FOUND)
    deadlock_test(hosts Hosts)
    set_tests_properties(deadlock.hosts PROPERTIES LABELS hosts)
endif()
