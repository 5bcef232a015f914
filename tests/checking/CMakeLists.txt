# mpiexec --check. Calls that differ are in coll/mismatch.c.
tutti_mpi_program(checking_mistakes mistakes.c)
tutti_mpi_program(checking_near_misses near_misses.c)

set(system /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
function(checking_vendor_program vendor include library)
    if(EXISTS ${include}/mpi.h AND EXISTS ${library})
        abi_vendor_program(checking_mistakes_${vendor} ${include} ${library} mistakes.c)
    endif()
endfunction()

checking_vendor_program(openmpi ${system}/openmpi/include ${system}/libmpi.so.40)
checking_vendor_program(mpich /usr/include/${CMAKE_LIBRARY_ARCHITECTURE}/mpich ${system}/libmpich.so.12)
if(GFORTRAN)
    tutti_fortran_program(checking_fortran mistake.f90 COMPILER mpifort DEPENDS mpifort_abi)
endif()

tutti_python_test(checking_findings test_findings)

# A finding makes MPI_Finalize fail, so these pass only if there is none.
tutti_mpi_test(checking_near_misses RANKS 2 3 5 HOSTS aab ENV TUTTI_CHECK=on)
tutti_mpi_test(coll_sequences VARIANT checked RANKS 1 3 ARGS 200 ENV TUTTI_CHECK=on)
tutti_mpi_test(coll_neighbors VARIANT checked RANKS 4 ENV TUTTI_CHECK=on)
