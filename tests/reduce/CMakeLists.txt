tutti_mpi_program(reduce_predefined predefined.c)
tutti_mpi_test(reduce_predefined RANKS 1 3)

tutti_mpi_program(reduce_user user.c)
tutti_mpi_test(reduce_user RANKS 1 2 5)

tutti_unit_test(reduce_unit reduce_unit.c LINK tutti_reduce)
