tutti_mpi_program(datatype_random random.c model.c uses.c)
tutti_mpi_test(datatype_random RANKS 1 2 3)

tutti_mpi_program(datatype_cases cases.c decoding.c external32.c bad_input.c)
tutti_mpi_test(datatype_cases RANKS 1)

tutti_unit_test(layout_unit layout_unit.c LINK tutti_layout tutti_base)
