# A compiler's flags stand here once, for its wrapper and for pkg-config.
set(language_cc C)
set(language_cxx C++)
set(language_fc Fortran)

# tutti_wrapper(NAME STANDARD SETTING LIBRARIES name... [COMPILE flags] [LINK flags] [ALIASES name...]
#               [PACKAGE name] [STANDS_FOR name...]): SETTING names the compiler, and PACKAGE pkg-config's file. That
# has the names of STANDS_FOR too, which are other MPIs', in a folder that is searched only on request.
function(tutti_wrapper name standard setting)
    cmake_parse_arguments(PARSE_ARGV 3 own "" "COMPILE;LINK;PACKAGE" "LIBRARIES;ALIASES;STANDS_FOR")
    set(purpose "${standard} programs in ${language_${setting}}")
    list(JOIN own_LIBRARIES " " libraries)
    list(TRANSFORM own_LIBRARIES PREPEND -l)
    string(JOIN " " link_flags ${own_LIBRARIES} ${own_LINK})
    string(TOUPPER ${setting} suffix)

    tutti_command(${name} wrapper.c)
    target_compile_definitions(${name} PRIVATE WRAPPER_NAME="${name}" WRAPPER_PURPOSE="${purpose}"
                               WRAPPER_SETTING=${setting} WRAPPER_FLAG="-${setting}" WRAPPER_SUFFIX="${suffix}"
                               WRAPPER_LIBRARIES="${libraries}" WRAPPER_COMPILE_FLAGS="${own_COMPILE}"
                               WRAPPER_LINK_FLAGS="${link_flags}")
    tutti_manual(${name} wrapper "compile and link ${purpose}")
    tutti_aliases(${name} ${own_ALIASES})

    if(own_PACKAGE)
        tutti_package_file(lib/pkgconfig ../.. ${own_PACKAGE})
    endif()
    foreach(other IN LISTS own_STANDS_FOR)
        tutti_package_file(lib/tutti/pkgconfig ../../.. ${other})
    endforeach()
endfunction()

function(tutti_package_file folder way_up package)
    configure_file(package.pc.in ${PROJECT_BINARY_DIR}/${folder}/${package}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${folder}/${package}.pc DESTINATION ${folder})
endfunction()

tutti_wrapper(mpicc MPI cc LIBRARIES mpi_abi PACKAGE tutti STANDS_FOR mpi mpi-c ompi-c)
tutti_wrapper(mpicxx MPI cxx LIBRARIES mpi_abi ALIASES mpic++ STANDS_FOR mpi-cxx ompi-cxx)
# Meson would take another MPI's mpiCC over our mpicxx. Where letter case does not count, the name is mpicc's.
if(NOT EXISTS ${PROJECT_BINARY_DIR}/cmakefiles)
    tutti_aliases(mpicxx mpiCC)
endif()
# The flag is for mpif.h, through which one routine takes arguments of many types. The modules do without it.
tutti_wrapper(mpifort MPI fc LIBRARIES mpifort_abi mpi_abi COMPILE -fallow-argument-mismatch ALIASES mpif90 mpif77
              PACKAGE tutti-fortran STANDS_FOR mpi-fort ompi-fort)

set(mpi_if_used "-Wl,--push-state,--as-needed -lmpi_abi -Wl,--pop-state")
tutti_wrapper(oshcc OpenSHMEM cc LIBRARIES shmem LINK ${mpi_if_used} PACKAGE tutti-shmem)
tutti_wrapper(oshcxx OpenSHMEM cxx LIBRARIES shmem LINK ${mpi_if_used} ALIASES oshc++)
# shpalloc takes a Cray pointer, and one routine takes arguments of many types.
tutti_wrapper(oshfort OpenSHMEM fc LIBRARIES shmem COMPILE "-fcray-pointer -fallow-argument-mismatch")
