# The commands. mpiexec links neither the engine nor hwloc, whose loading would lengthen every job.
add_library(tools_common OBJECT common/prefix.c common/process.c common/text.c)
target_include_directories(tools_common PUBLIC .)
target_link_libraries(tools_common PUBLIC tutti_base)

function(tutti_command name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE tools_common tutti_base)
    install(TARGETS ${name} RUNTIME DESTINATION bin)
endfunction()

include(manual/manual.cmake)

function(tutti_aliases command)
    foreach(alias IN LISTS ARGN)
        tutti_link(bin ${command} ${alias})
        if(TARGET ${command}_manual)
            tutti_link(share/man/man1 ${command}.1 ${alias}.1)
        endif()
    endforeach()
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
target_link_libraries(mpiexec PRIVATE tutti_report tutti_stack Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(mpiexec PRIVATE ${optional_parts})
tutti_manual(mpiexec mpiexec "run an MPI or OpenSHMEM job")
tutti_aliases(mpiexec mpirun oshrun)

tutti_module(tutti_binding binding/binding.c)
target_link_libraries(tutti_binding PRIVATE PkgConfig::HWLOC)

# The audit module runs inside the loader, with no C library and so no sanitizer.
file(GLOB sources CONFIGURE_DEPENDS audit/*.c)
tutti_module(tutti_audit ${sources})
target_compile_options(tutti_audit PRIVATE -ffreestanding -fno-stack-protector -fno-sanitize=all)
target_link_options(tutti_audit PRIVATE -nostdlib -fno-sanitize=all LINKER:-z,defs LINKER:-z,noseparate-code)
configure_file(audit/valgrind.supp ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tutti/valgrind.supp COPYONLY)
install(FILES audit/valgrind.supp DESTINATION lib/tutti)

# Hydra has no sanitizer.
tutti_module(tutti_hydra hydra/hydra.c)
target_include_directories(tutti_hydra PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(tutti_hydra PRIVATE -fno-sanitize=all)
target_link_options(tutti_hydra PRIVATE -fno-sanitize=all)
target_link_libraries(tutti_hydra PRIVATE ${CMAKE_DL_LIBS})

add_subdirectory(wrapper)

tutti_command(tutti_info info/info.c info/status.c)
target_include_directories(tutti_info PRIVATE ${HWLOC_INCLUDE_DIRS})
target_compile_definitions(tutti_info PRIVATE ${optional_parts})
target_link_libraries(tutti_info PRIVATE tutti tutti_report tutti_stack)
set_target_properties(tutti_info PROPERTIES OUTPUT_NAME tutti INSTALL_RPATH "$ORIGIN/../lib")
tutti_manual(tutti_info tutti "look at an installation of Tutti, and at its jobs")

add_subdirectory(backtrace)
