# The Fortran API is C too, so building it takes no Fortran compiler.
set(headers ${PROJECT_BINARY_DIR}/include/shmem.fh ${PROJECT_BINARY_DIR}/include/shmemx.fh)
set(old_headers ${PROJECT_BINARY_DIR}/include/mpp/shmem.fh ${PROJECT_BINARY_DIR}/include/mpp/shmemx.fh)
set(entries ${PROJECT_BINARY_DIR}/generated/shmem_fortran_entries.c)
add_custom_command(OUTPUT ${headers} ${old_headers} ${entries} DEPENDS ${table} ${api}/fortran.names
                   COMMENT "Generating OpenSHMEM's Fortran headers and entry points"
                   COMMAND Python3::Interpreter -B -m shmem.fortran ${PROJECT_BINARY_DIR} WORKING_DIRECTORY ${api}/..)
add_custom_target(shmem_fortran_generated DEPENDS ${headers} ${old_headers} ${entries})
install(FILES ${headers} DESTINATION include)
install(FILES ${old_headers} DESTINATION include/mpp)

target_sources(tutti_shmem PRIVATE rules.c)
target_sources(shmem PRIVATE ${entries})
add_dependencies(shmem shmem_fortran_generated)
set_source_files_properties(${entries} TARGET_DIRECTORY shmem PROPERTIES GENERATED ON COMPILE_OPTIONS
                            "${entry_options}")
