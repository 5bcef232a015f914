set(models coll/image coll/trial datatype/model datatype/uses p2p/buffer p2p/forms p2p/ordering p2p/status
           window/epochs)
list(TRANSFORM models REPLACE .+ ../\\0.c)

find_package(Threads REQUIRED)
tutti_mpi_program(storm storm.c collectives.c communicators.c failure.c letters.c messages.c streams.c threads.c
                  unattended.c waits.c windows.c ${models})
target_link_libraries(storm PRIVATE Threads::Threads)

tutti_mpi_test(storm RANKS 2 3 HOSTS aba ARGS 1 1 TIMEOUT 300)
tutti_mpi_test(storm VARIANT no_cross_memory RANKS 2 ARGS 1000 0.5 ENV TUTTI_CROSS_MEMORY=off TIMEOUT 300)
tutti_mpi_test(storm VARIANT single RANKS 3 ARGS 2000 0.5 1 TIMEOUT 300)
