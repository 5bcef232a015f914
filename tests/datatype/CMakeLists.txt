tutti_mpi_program(datatype_random random.c model.c uses.c)
tutti_mpi_test(datatype_random RANKS 1 2 3)

tutti_mpi_program(datatype_cases cases.c decoding.c external32.c bad_input.c)
tutti_mpi_test(datatype_cases RANKS 1)

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
add_executable(layout_unit layout_unit.c)
target_include_directories(layout_unit PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(layout_unit PRIVATE tutti_layout tutti_base PkgConfig::CMOCKA)
set_target_properties(layout_unit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_test(NAME layout_unit COMMAND layout_unit)
set_tests_properties(layout_unit PROPERTIES TIMEOUT 60)
