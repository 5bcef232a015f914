# mpiexec --profile and --trace. The tests of a program that is not built are skipped.
tutti_mpi_program(profile_known known.c)
tutti_mpi_program(profile_known_shmem known_shmem.c)
target_link_libraries(profile_known_shmem PRIVATE shmem)

add_library(profile_tool MODULE tool.c)
target_link_libraries(profile_tool PRIVATE mpi_abi)
set_target_properties(profile_tool PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# These bind every symbol at load, and the second copies Open MPI's objects into itself.
function(profile_vendor abi include library)
    if(EXISTS ${include}/mpi.h AND EXISTS ${library})
        add_executable(profile_known_${abi} known.c)
        target_include_directories(profile_known_${abi} SYSTEM PRIVATE ${include} ..)
        target_compile_options(profile_known_${abi} PRIVATE -w)
        target_link_libraries(profile_known_${abi} PRIVATE ${library})
        target_link_options(profile_known_${abi} PRIVATE LINKER:-z,now,-z,relro ${ARGN})
        set_target_properties(profile_known_${abi} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    endif()
endfunction()

set(system /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
profile_vendor(mpich /usr/include/${CMAKE_LIBRARY_ARCHITECTURE}/mpich ${system}/libmpich.so.12)
profile_vendor(openmpi ${system}/openmpi/include ${system}/libmpi.so.40 -no-pie)

if(GFORTRAN)
    tutti_fortran_program(profile_fortran known.f90 COMPILER mpifort DEPENDS mpifort_abi shmem FLAGS -lshmem)
endif()

set(cases Counts Page Timeline Programs)
if(UCX_FOUND)
    list(APPEND cases Hosts)
endif()
foreach(case IN LISTS cases)
    tutti_python_test(profile.${case} test_profile.${case} ENV SANITIZE=$<BOOL:${TUTTI_SANITIZE}>)
endforeach()
