# Fortran's entry points are C, in one library for each ABI. Only the modules take a Fortran compiler.
set(include ${PROJECT_BINARY_DIR}/include)
set(outputs ${include}/mpif.h ${generated}/fortran/types.f90 ${generated}/fortran/mpi.f90
            ${generated}/fortran/mpi_f08.f90 ${generated}/mpich/types.f90 ${generated}/openmpi/types.f90)
foreach(abi IN LISTS abis)
    list(APPEND outputs ${generated}/${abi}/fortran_entries.c ${generated}/${abi}/fortran_profiling.txt
                        ${generated}/${abi}/fortran_names.h)
endforeach()
file(GLOB generator CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/api/fortran/*)
add_custom_command(OUTPUT ${outputs} DEPENDS ${table} ${generator} COMMENT "Generating MPI's Fortran bindings"
                   COMMAND Python3::Interpreter -B -m fortran ${PROJECT_BINARY_DIR}
                   WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/api)
add_custom_target(mpi_fortran_generated DEPENDS ${outputs})
install(FILES ${include}/mpif.h DESTINATION include)

file(GLOB sources CONFIGURE_DEPENDS *.c)

# tutti_mpi_fortran(TARGET ABI C_TARGET FOLDER SONAME [OTHER_SONAME...])
function(tutti_mpi_fortran target abi c_target folder soname)
    # The wrappers hold nothing for a debugger or an optimiser, but are many. Their PMPI_ twins are a copy.
    add_library(${target}_wrappers OBJECT ${generated}/${abi}/fortran_entries.c)
    target_compile_options(${target}_wrappers PRIVATE -O1 -g0 -foptimize-sibling-calls -fno-lto -fno-sanitize=all)
    set(wrappers $<TARGET_OBJECTS:${target}_wrappers>)
    set(twins ${generated}/${abi}/fortran_profiling)
    add_custom_command(OUTPUT ${twins}.o DEPENDS ${target}_wrappers ${wrappers} ${twins}.txt
                       COMMAND ${CMAKE_OBJCOPY} --redefine-syms=${twins}.txt ${wrappers} ${twins}.o)

    tutti_mpi_library(${target} ${folder} ${soname} ${sources} ../entry.c ../translate.c ${wrappers} ${twins}.o)
    foreach(part ${target} ${target}_wrappers)
        tutti_use_generated(${part})
        add_dependencies(${part} mpi_fortran_generated)
        target_include_directories(${part} PRIVATE ../${abi} ${generated}/${abi})
        target_compile_definitions(${part} PRIVATE ABI_IS_FORTRAN)
        target_compile_options(${part} PRIVATE -fvisibility=hidden -fno-plt -fno-tree-slp-vectorize -fno-strict-aliasing)
    endforeach()
    target_link_libraries(${target} PRIVATE ${c_target} tutti)
    foreach(other IN LISTS ARGN)
        tutti_link(${folder} ${soname} ${other})
    endforeach()
endfunction()

tutti_mpi_fortran(mpifort_abi standard mpi_abi lib libmpifort_abi.so.1)
tutti_mpi_fortran(mpifort_mpich mpich mpi_mpich lib/tutti/mpich libmpifort.so.12 libmpichfort.so.12 libmpifort.so.0)
tutti_mpi_fortran(mpifort_openmpi openmpi mpi_openmpi lib/tutti/openmpi libmpi_mpifh.so.40
                  libmpi_usempi_ignore_tkr.so.40 libmpi_usempif08.so.40)

if(NOT GFORTRAN)
    return()
endif()

# tutti_fortran_module(TARGET SOURCE FOLDER [MODULE name] [AFTER file]): TARGET gets the object, FOLDER the modules.
function(tutti_fortran_module target source folder)
    cmake_parse_arguments(PARSE_ARGV 3 own "" "MODULE;AFTER" "")
    set(object ${generated}/${source}.o)
    if(own_MODULE)
        set(module ${folder}/${own_MODULE}.mod)
        install(FILES ${module} DESTINATION include)
    endif()
    add_custom_command(OUTPUT ${object} BYPRODUCTS ${module} DEPENDS ${generated}/${source} ${own_AFTER}
                       COMMAND ${GFORTRAN} -O2 -fPIC -ffree-line-length-none -J ${folder} -c ${generated}/${source}
                               -o ${object} COMMENT "Compiling ${source}")
    target_sources(${target} PRIVATE ${object})
endfunction()

tutti_fortran_module(mpifort_abi fortran/types.f90 ${include} MODULE tutti_mpi_types)
tutti_fortran_module(mpifort_abi fortran/mpi.f90 ${include} MODULE mpi AFTER ${generated}/fortran/types.f90.o)
tutti_fortran_module(mpifort_abi fortran/mpi_f08.f90 ${include} MODULE mpi_f08 AFTER ${generated}/fortran/types.f90.o)
tutti_fortran_module(mpifort_mpich mpich/types.f90 ${generated}/mpich)
tutti_fortran_module(mpifort_openmpi openmpi/types.f90 ${generated}/openmpi)
