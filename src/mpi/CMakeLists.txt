# MPI's rules go into libtutti once. The entry points in abi/ are compiled into one library for each ABI.
set(generated ${PROJECT_BINARY_DIR}/generated)
set(abis standard mpich openmpi)

set(outputs ${PROJECT_BINARY_DIR}/include/mpi.h ${generated}/mpi/names.h ${generated}/mpi/rules.h)
foreach(abi IN LISTS abis)
    foreach(name abi_values.h entries.c taps.c completion_entries.h conversion_entries.h)
        list(APPEND outputs ${generated}/${abi}/${name})
    endforeach()
endforeach()
file(GLOB table CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/api/*.py ${PROJECT_SOURCE_DIR}/api/mpi/*)
add_custom_command(OUTPUT ${outputs} DEPENDS ${table} COMMENT "Generating MPI's headers and entry points"
                   COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/api/generate.py ${PROJECT_BINARY_DIR})
add_custom_target(mpi_generated DEPENDS ${outputs})
install(FILES ${PROJECT_BINARY_DIR}/include/mpi.h DESTINATION include)

function(tutti_use_generated target)
    add_dependencies(${target} mpi_generated)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src ${generated} ${PROJECT_BINARY_DIR}/include)
    target_compile_definitions(${target} PRIVATE TUTTI_OMIT_FUNCTIONS)
endfunction()

file(GLOB rules CONFIGURE_DEPENDS *.c)
tutti_room(mpi ${rules})
tutti_use_generated(tutti_mpi)
target_compile_options(tutti_mpi PRIVATE -fno-tree-slp-vectorize)
target_link_libraries(tutti PRIVATE ${CMAKE_DL_LIBS})

# A library called `soname` in `folder`, which finds its neighbours and libtutti wherever the tree is moved.
function(tutti_mpi_library target folder soname)
    add_library(${target} SHARED ${ARGN})
    string(REGEX MATCH "^lib(.*)\\.so\\.(.*)$" matched ${soname})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${CMAKE_MATCH_1}
                                               LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
                                               BUILD_WITH_INSTALL_RPATH ON)
    if(folder STREQUAL "lib")
        set_target_properties(${target} PROPERTIES SOVERSION ${CMAKE_MATCH_2} INSTALL_RPATH "$ORIGIN")
    else()
        set_target_properties(${target} PROPERTIES SUFFIX .so.${CMAKE_MATCH_2}
                                                   INSTALL_RPATH "$ORIGIN;$ORIGIN/../..")
    endif()
    install(TARGETS ${target} LIBRARY DESTINATION ${folder})
endfunction()

file(GLOB entry_sources CONFIGURE_DEPENDS abi/*.c)

function(tutti_mpi_abi target abi folder soname)
    file(GLOB own_sources CONFIGURE_DEPENDS abi/${abi}/*.c)
    tutti_mpi_library(${target} ${folder} ${soname} ${entry_sources} ${own_sources} ${generated}/${abi}/entries.c)
    # Optimising hundreds of instrumented entry points would take longer than the rest of the build.
    set_source_files_properties(${generated}/${abi}/entries.c PROPERTIES COMPILE_OPTIONS
                                                                         $<$<BOOL:${TUTTI_SANITIZE}>:-O0>)
    tutti_use_generated(${target})
    target_include_directories(${target} PRIVATE abi/${abi} ${generated}/${abi})
    target_compile_options(${target} PRIVATE -fvisibility=hidden -fno-plt -fno-tree-slp-vectorize -fno-strict-aliasing)
    target_link_libraries(${target} PRIVATE tutti)

    tutti_tap(${target} ${abi} ${generated}/${abi}/taps.c abi/translate.c)
    tutti_use_generated(tap_${abi})
    target_include_directories(tap_${abi} PRIVATE abi/${abi} ${generated}/${abi})
endfunction()

tutti_mpi_abi(mpi_abi standard lib libmpi_abi.so.1)
target_include_directories(mpi_abi INTERFACE ${PROJECT_BINARY_DIR}/include)

tutti_mpi_abi(mpi_mpich mpich lib/tutti/mpich libmpi.so.12)
# The loader sees that these are one file, and maps it once.
foreach(soname libmpich.so.12 libmpi.so.0 libmpicxx.so.12 libmpichcxx.so.12)
    tutti_link(lib/tutti/mpich libmpi.so.12 ${soname})
endforeach()

tutti_mpi_abi(mpi_openmpi openmpi lib/tutti/openmpi libmpi.so.40)
tutti_mpi_library(mpi_openmpi_cxx lib/tutti/openmpi libmpi_cxx.so.40 abi/openmpi/cxx/removed.c)
target_link_libraries(mpi_openmpi_cxx PRIVATE mpi_openmpi)
target_link_options(mpi_openmpi_cxx PRIVATE LINKER:--no-as-needed)

add_subdirectory(abi/fortran)
