# The commands. mpiexec links neither the engine nor hwloc, whose loading would lengthen every job.
add_library(tools_common OBJECT common/prefix.c common/text.c)
target_include_directories(tools_common PUBLIC .)
target_link_libraries(tools_common PUBLIC tutti_base)

function(tutti_command name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE tools_common tutti_base)
    install(TARGETS ${name} RUNTIME DESTINATION bin)
endfunction()

function(tutti_alias command alias)
    file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    file(CREATE_LINK ${command} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${alias} SYMBOLIC)
    install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${alias} DESTINATION bin)
endfunction()

function(tutti_module name)
    add_library(${name} MODULE ${ARGN})
    target_include_directories(${name} PRIVATE .)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tutti)
    install(TARGETS ${name} LIBRARY DESTINATION lib/tutti)
    add_dependencies(mpiexec ${name})
endfunction()

find_package(Threads REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS mpiexec/*.c)
tutti_command(mpiexec ${sources} ${PROJECT_SOURCE_DIR}/src/boot/mapping.c ${PROJECT_SOURCE_DIR}/src/boot/socket.c)
target_link_libraries(mpiexec PRIVATE tutti_stack Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(mpiexec PRIVATE ${optional_parts})
tutti_alias(mpiexec mpirun)

tutti_module(tutti_binding binding/binding.c)
target_link_libraries(tutti_binding PRIVATE PkgConfig::HWLOC)

# The audit module runs inside the loader, with no C library and so no sanitizer.
file(GLOB sources CONFIGURE_DEPENDS audit/*.c)
tutti_module(tutti_audit ${sources})
target_compile_options(tutti_audit PRIVATE -ffreestanding -fno-stack-protector -fno-sanitize=all)
target_link_options(tutti_audit PRIVATE -nostdlib -fno-sanitize=all LINKER:-z,defs LINKER:-z,noseparate-code)
configure_file(audit/valgrind.supp ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tutti/valgrind.supp COPYONLY)
install(FILES audit/valgrind.supp DESTINATION lib/tutti)

# tutti_wrapper(NAME SETTING LIBRARY [COMPILE flags] [LINK flags]): SETTING names the compiler.
function(tutti_wrapper name setting library)
    cmake_parse_arguments(PARSE_ARGV 3 flags "" "COMPILE;LINK" "")
    string(TOUPPER TUTTI_${setting} variable)
    tutti_command(${name} wrapper/wrapper.c)
    target_compile_definitions(${name} PRIVATE WRAPPER_COMPILER=${setting} WRAPPER_VARIABLE="${variable}"
                               WRAPPER_LIBRARY="${library}" WRAPPER_COMPILE_FLAGS="${flags_COMPILE}"
                               WRAPPER_LINK_FLAGS="${flags_LINK}")
endfunction()

tutti_wrapper(mpicc cc mpi_abi)
tutti_wrapper(mpicxx cxx mpi_abi)
tutti_alias(mpicxx mpic++)
# The flag is for mpif.h, through which one routine takes arguments of many types. The modules do without it.
tutti_wrapper(mpifort fc mpifort_abi COMPILE -fallow-argument-mismatch LINK -lmpi_abi)
tutti_alias(mpifort mpif90)
tutti_alias(mpifort mpif77)

set(mpi_if_used "-Wl,--push-state,--as-needed -lmpi_abi -Wl,--pop-state")
tutti_wrapper(oshcc cc shmem LINK ${mpi_if_used})
tutti_wrapper(oshcxx cxx shmem LINK ${mpi_if_used})
tutti_alias(oshcxx oshc++)
# shpalloc takes a Cray pointer, and one routine takes arguments of many types.
tutti_wrapper(oshfort fc shmem COMPILE "-fcray-pointer -fallow-argument-mismatch")
tutti_alias(mpiexec oshrun)

tutti_command(tutti_info info/info.c)
target_include_directories(tutti_info PRIVATE ${HWLOC_INCLUDE_DIRS})
target_compile_definitions(tutti_info PRIVATE ${optional_parts})
target_link_libraries(tutti_info PRIVATE tutti tutti_stack)
set_target_properties(tutti_info PROPERTIES OUTPUT_NAME tutti INSTALL_RPATH "$ORIGIN/../lib")
