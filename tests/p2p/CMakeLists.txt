set(topics bad_input buffered cancel completion generalized lifetime matching modes random sendrecv truncation)
set(sources harness buffer forms ordering protocols status threads traffic ${topics})
list(TRANSFORM sources APPEND .c)

find_package(Threads REQUIRED)
tutti_mpi_program(p2p ${sources})
target_link_libraries(p2p PRIVATE Threads::Threads)

foreach(topic IN LISTS topics)
    tutti_mpi_test(p2p VARIANT ${topic} ARGS ${topic} RANKS 1 2 3)
endforeach()
tutti_mpi_test(p2p VARIANT protocols ARGS protocols RANKS 2 3)
tutti_mpi_test(p2p VARIANT traffic ARGS traffic RANKS 2 3 8)
tutti_mpi_test(p2p VARIANT across ARGS modes cancel matching truncation protocols HOSTS ab)
tutti_mpi_test(p2p VARIANT mixed ARGS random traffic HOSTS abac)
tutti_mpi_test(p2p VARIANT crowded ARGS random RANKS 8)
tutti_mpi_test(p2p VARIANT threads ARGS --threads threads RANKS 1 2 3 HOSTS ab)

# The engine's lock is on, so a call that keeps it during a callback or an error would hang.
tutti_mpi_test(p2p VARIANT locked ARGS --threads bad_input buffered completion generalized RANKS 2)

tutti_mpi_test(p2p VARIANT side_lane ARGS --threads --duplicate ${topics} protocols threads RANKS 2)

# Only one rank asks for threads. Whichever starts first decides whether there are side lanes.
add_test(NAME p2p.mixed_levels
         COMMAND mpiexec --timeout 100 -n 1 $<TARGET_FILE:p2p> --threads --duplicate modes random
                 : -n 2 $<TARGET_FILE:p2p> --duplicate modes random)
set_tests_properties(p2p.mixed_levels PROPERTIES TIMEOUT 120)

tutti_mpi_test(p2p VARIANT no_cross_memory ENV TUTTI_CROSS_MEMORY=off RANKS 2
               ARGS messages_arrive_when_a_side_computes messages_wake_a_side_that_sleeps
                    long_message_needs_no_help_from_its_sender truncation)

# These cases do not count on a send being buffered, or on its not being buffered.
set(any_protocol random every_send_reaches_a_posted_receive every_receive_takes_an_early_message
                 many_long_messages_are_under_way_at_once)
tutti_mpi_test(p2p VARIANT never_eager ENV TUTTI_EAGER_LIMIT=0 ARGS ${any_protocol} RANKS 2)
tutti_mpi_test(p2p VARIANT always_eager ENV TUTTI_EAGER_LIMIT=8M ARGS ${any_protocol} RANKS 2)
tutti_mpi_test(p2p VARIANT small_budget ENV TUTTI_UNEXPECTED_BUDGET=16K ARGS ${any_protocol} RANKS 2 3 HOSTS ab)

tutti_mpi_program(p2p_finalize finalize.c)
tutti_mpi_test(p2p_finalize RANKS 2 3)

tutti_unit_test(copy_unit copy_unit.c ${PROJECT_SOURCE_DIR}/src/transport/shm/distance.c LINK tutti_layout tutti_base)

tutti_mpi_program(p2p_partitioned partitioned.c)
tutti_mpi_test(p2p_partitioned RANKS 1 2 3 5 HOSTS aab)
