tutti_mpi_program(process_spawn spawn.c support.c)
tutti_mpi_test(process_spawn RANKS 1 2 5 HOSTS abb)
add_test(NAME process_spawn.alone COMMAND process_spawn)

tutti_mpi_program(process_ports ports.c support.c)
tutti_mpi_test(process_ports RANKS 1 2 5 HOSTS abbab)

tutti_mpi_program(process_bad_input bad_input.c support.c)
tutti_mpi_test(process_bad_input RANKS 1 3)

tutti_mpi_program(process_many many.c support.c)
tutti_mpi_test(process_many RANKS 1)
# More children than a process can know at once, from fewer open files than there are jobs.
add_test(NAME process_many.past_limits COMMAND sh -c "ulimit -n 128 && exec \"$0\" most" $<TARGET_FILE:process_many>)
set_tests_properties(process_many.past_limits PROPERTIES LABELS heavy)
set_tests_properties(process_spawn.alone process_many.past_limits PROPERTIES TIMEOUT 180)

tutti_mpi_program(process_actor actor.c support.c)

tutti_mpi_program(process_wrong_key wrong_key.c ${PROJECT_SOURCE_DIR}/src/coll/port_name.c)
target_include_directories(process_wrong_key PRIVATE ${PROJECT_SOURCE_DIR}/src)

tutti_python_test(process_jobs test_jobs.Spawned test_jobs.Connected AT_ONCE 3)
if(UCX_FOUND)
    tutti_python_test(process_jobs.hosts test_jobs.OnHosts AT_ONCE 4 UNDER ${with_hosts} 2 LABELS hosts)
    tutti_python_test(process_jobs.link test_jobs.AloneOnHosts UNDER ${with_hosts} 2 LABELS hosts)
endif()
