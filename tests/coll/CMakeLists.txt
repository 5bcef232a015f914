tutti_mpi_program(coll_reference reference.c trial.c image.c seats.c)
tutti_mpi_program(coll_sequences sequences.c trial.c image.c seats.c)
tutti_mpi_program(coll_many many.c trial.c image.c)
tutti_mpi_program(coll_neighbors neighbors.c image.c)
tutti_mpi_program(coll_bits bits.c seats.c)
tutti_mpi_program(coll_once once.c seats.c)
tutti_mpi_program(coll_threads threads.c trial.c image.c)
find_package(Threads REQUIRED)
target_link_libraries(coll_threads PRIVATE Threads::Threads)
foreach(name arguments crossings huge mapped mismatch)
    tutti_mpi_program(coll_${name} ${name}.c)
endforeach()

tutti_mpi_test(coll_reference RANKS 2 3 ARGS all)
tutti_mpi_test(coll_sequences RANKS 1 2 3 8)
tutti_mpi_test(coll_arguments RANKS 1 2 5)
tutti_mpi_test(coll_bits RANKS 2 3 8)
tutti_mpi_test(coll_mapped RANKS 2 3 5)
tutti_mpi_test(coll_mismatch RANKS 2 3 HOSTS abba)
tutti_mpi_test(coll_mismatch VARIANT p2p RANKS 5 ENV TUTTI_COLL_SHM=off)
tutti_mpi_test(coll_mismatch VARIANT checked RANKS 3 ENV TUTTI_CHECK=on)
tutti_mpi_test(coll_mismatch VARIANT side_lanes RANKS 2 ARGS threads)
tutti_mpi_test(coll_threads RANKS 1 2 3)
tutti_mpi_test(coll_many RANKS 66)
tutti_mpi_test(coll_huge RANKS 2 TIMEOUT 120)

tutti_mpi_test(coll_sequences VARIANT p2p RANKS 2 7 ARGS 300 ENV TUTTI_COLL_SHM=off)
tutti_mpi_test(coll_arguments VARIANT p2p RANKS 1 2 5 ENV TUTTI_COLL_SHM=off TUTTI_COLL_SELF=off)
tutti_mpi_test(coll_many VARIANT p2p RANKS 66 ENV TUTTI_COLL_SHM=off)

# Between hosts: evenly, round-robin, and unevenly with a rank by itself.
tutti_mpi_test(coll_crossings HOSTS aaaabbbb ababa abbbcca abc)
tutti_mpi_test(coll_reference HOSTS aab ARGS all one_sided)
tutti_mpi_test(coll_sequences HOSTS abcab ARGS 200)
tutti_mpi_test(coll_arguments HOSTS abbab)
tutti_mpi_test(coll_bits HOSTS aabbb abab)
tutti_mpi_test(coll_bits VARIANT domains HOSTS aaaaaabbbb
               ENV "HWLOC_SYNTHETIC=package:2 numa:1 l3:2 core:4 pu:1" HWLOC_THISSYSTEM=1
                   "SEATS=0 1 4 5 8 9 0 4 1 5" TUTTI_COLL_HIER_DOMAIN_RANKS=1)

# No algorithm may count on a send ending before its receive is posted.
tutti_mpi_test(coll_sequences VARIANT unbuffered RANKS 2 6 ARGS 300
               ENV TUTTI_COLL_SHM=off TUTTI_EAGER_LIMIT=0 TUTTI_UNEXPECTED_BUDGET=0)

foreach(case EveryAlgorithm Settings Domains)
    tutti_python_test(coll_choices.${case} test_choices.${case})
endforeach()
