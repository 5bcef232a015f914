# Backtraces of fatal signals and errors. A sanitizer takes the signals for itself, which test_neighbours checks.
tutti_mpi_program(crash_victim victim.c)
tutti_mpi_program(crash_pe pe.c)
target_link_libraries(crash_pe PRIVATE shmem)
foreach(program crash_victim crash_pe)
    target_compile_options(${program} PRIVATE -g2 -fno-optimize-sibling-calls -fno-sanitize=undefined)
endforeach()

if(NOT LIBDW_FOUND)
    return()
endif()

set(cases reports.Errors)
if(NOT TUTTI_SANITIZE)
    list(APPEND cases reports.Signals neighbours)
    if(UCX_FOUND)
        list(APPEND cases reports.UnderHydra)
    endif()
endif()

foreach(case IN LISTS cases)
    tutti_python_test(crash.${case} test_${case})
endforeach()
