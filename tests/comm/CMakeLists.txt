find_package(Threads REQUIRED)

foreach(name bad_input communicators constructors dims endings graphs grids groups hardware info info_values
             intercomms memory startup threads two_jobs)
    tutti_mpi_program(comm_${name} ${name}.c)
    target_link_libraries(comm_${name} PRIVATE Threads::Threads)
endforeach()

foreach(name bad_input communicators constructors graphs grids groups threads)
    tutti_mpi_test(comm_${name} RANKS 1 2 3 5 8)
endforeach()
tutti_mpi_test(comm_intercomms RANKS 2 3 5 8 HOSTS abaab)
tutti_mpi_test(comm_hardware RANKS 1 2 5)
tutti_mpi_test(comm_two_jobs RANKS 2 HOSTS aabb)
tutti_mpi_test(comm_memory RANKS 1 3)
tutti_mpi_test(comm_dims RANKS 1)
tutti_mpi_test(comm_info RANKS 1)

set(rank_counts 2 3 5 8)
set(thread_levels 0 1 2 3)
foreach(ranks level IN ZIP_LISTS rank_counts thread_levels)
    tutti_mpi_test(comm_startup RANKS ${ranks} ARGS ${ranks} ${level})
endforeach()

# comm_test(NAME COMMAND...): a test that does not simply run under mpiexec.
function(comm_test name)
    add_test(NAME comm_${name} COMMAND ${ARGN})
    set_tests_properties(comm_${name} PROPERTIES TIMEOUT 60)
endfunction()

comm_test(startup.alone comm_startup 1 3)
comm_test(constructors.alone comm_constructors)
comm_test(info_values ${CMAKE_CURRENT_SOURCE_DIR}/with_decimal_comma.sh $<TARGET_FILE:comm_info_values>)

set(expect_failure ${CMAKE_CURRENT_SOURCE_DIR}/expect_failure.sh)
set(endings $<TARGET_FILE:comm_endings>)
comm_test(abort.3 ${expect_failure} 42 "rank 2: MPI_Abort.* 42" $<TARGET_FILE:mpiexec> -n 3 ${endings} abort)
comm_test(abort.alone ${expect_failure} 42 "last words" ${endings} abort)
comm_test(abort_256.alone ${expect_failure} 1 "MPI_Abort.* 256" ${endings} abort_256)
comm_test(init_again.alone ${expect_failure} "[1-9][0-9]?" "MPI_Init.*after MPI_Finalize" ${endings} init_again)
comm_test(finalize_again.alone ${expect_failure} "[1-9][0-9]?" "MPI_Finalize.*MPI_Finalize" ${endings}
          finalize_again)
