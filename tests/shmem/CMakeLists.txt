# OpenSHMEM's setup, transfers, atomics, waits and locks.
foreach(name atomics hosts lifetime locks mistakes profiled transfers waits)
    tutti_test_program(shmem_${name} ${name}.c LINK shmem)
    target_compile_options(shmem_${name} PRIVATE -O0) # every type has its own copy of each test
endforeach()
target_link_libraries(shmem_lifetime PRIVATE mpi_abi)

foreach(name atomics hosts locks transfers waits)
    tutti_mpi_test(shmem_${name} RANKS 1 2 5)
endforeach()
tutti_mpi_test(shmem_hosts HOSTS aabba abcab)
tutti_mpi_test(shmem_locks VARIANT threads ARGS threads RANKS 3)
tutti_mpi_test(shmem_profiled RANKS 2)
foreach(case repeat implicit handler MSsm SMms MSms SMsSsm MmSs SsMm)
    tutti_mpi_test(shmem_lifetime VARIANT ${case} ARGS ${case} RANKS 3)
endforeach()

tutti_python_test(shmem_jobs test_jobs)

add_test(NAME shmem_example COMMAND mpiexec -n 3 $<TARGET_FILE:hash_table>)
set_tests_properties(shmem_example PROPERTIES TIMEOUT 60 PASS_REGULAR_EXPRESSION "^50021 distinct keys")
