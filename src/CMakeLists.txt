# One object library a room, all linked into libtutti, so that a process has one engine.
add_library(tutti SHARED)
set_target_properties(tutti PROPERTIES SOVERSION 0 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(tutti PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                                  LINKER:-Bsymbolic LINKER:-z,nodelete) # its handlers outlast a dlclose
target_link_options(tutti PRIVATE -static-libgcc) # a wait takes its own stack, and must load nothing for that
install(TARGETS tutti LIBRARY DESTINATION lib NAMELINK_SKIP)

function(tutti_room room)
    add_library(tutti_${room} OBJECT ${ARGN})
    target_include_directories(tutti_${room} PUBLIC ${PROJECT_SOURCE_DIR}/src)
    target_compile_options(tutti_${room} PRIVATE -fno-plt -fno-semantic-interposition -fno-strict-aliasing)
    target_link_libraries(tutti PRIVATE tutti_${room})
endfunction()

# UCX itself is loaded when a peer is on another host.
set(left_out "/ucx/absent\\.c$")
if(NOT UCX_FOUND)
    message(WARNING "UCX's headers were not found (libucx-dev), so jobs cannot span hosts")
    set(left_out "/ucx/(ucx|library)\\.c$")
endif()

foreach(room base boot memory layout reduce transport message coll rma io diagnose)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${room}/*.c)
    list(FILTER sources EXCLUDE REGEX "${left_out}|/diagnose/(stack/|report/|tap_constructor)")
    if(sources)
        tutti_room(${room} ${sources})
    endif()
endforeach()

# The commands read stacks and write reports too. libdw is loaded when there is something to report.
if(LIBDW_FOUND)
    tutti_room(stack diagnose/stack/stack.c diagnose/stack/libdw.c diagnose/stack/reader.c)
    target_include_directories(tutti_stack SYSTEM PRIVATE ${LIBDW_INCLUDE_DIRS})
else()
    message(WARNING "libdw's headers (libdw-dev) were not found, so reports have no source lines")
    tutti_room(stack diagnose/stack/stack.c diagnose/stack/absent.c)
endif()

file(GLOB sources CONFIGURE_DEPENDS diagnose/report/*.c)
tutti_room(report ${sources})

# libpmix is loaded only under a launcher that speaks it, so the build needs just its headers.
target_link_libraries(tutti PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(tutti_boot PRIVATE ${optional_parts})
if(PMIX_FOUND)
    target_include_directories(tutti_boot SYSTEM PRIVATE ${PMIX_INCLUDE_DIRS})
else()
    message(WARNING "PMIx's headers (libpmix-dev) were not found: srun --mpi=pmix and prterun are left out")
endif()

target_include_directories(tutti_base SYSTEM PRIVATE ${HWLOC_INCLUDE_DIRS}) # hwloc itself is loaded on demand
set_source_files_properties(transport/ucx/library.c PROPERTIES COMPILE_DEFINITIONS UCX_FOLDER="${UCX_LIBDIR}")
target_include_directories(tutti_transport SYSTEM PRIVATE ${UCX_INCLUDE_DIRS})
# Joining neighbouring fields into vector moves makes the short paths stall on their own stores.
foreach(room message coll)
    target_compile_options(tutti_${room} PRIVATE -fno-tree-slp-vectorize)
endforeach()
# A fused multiply-add would make results depend on the instruction set.
target_compile_options(tutti_reduce PRIVATE -ffp-contract=off)

# tutti_tap(LIBRARY NAME SOURCE...): the module tap_NAME, which wraps the library's entry points for the profile.
function(tutti_tap library name)
    set(constructor ${PROJECT_SOURCE_DIR}/src/diagnose/tap_constructor.c)
    target_sources(${library} PRIVATE ${constructor})
    target_compile_definitions(${library} PRIVATE TAP_MODULE="${name}")
    target_link_options(${library} PRIVATE LINKER:--hash-style=gnu)

    add_library(tap_${name} MODULE ${ARGN})
    set_target_properties(tap_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name} SKIP_BUILD_RPATH ON
                          LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tutti/tap)
    # Like Fortran's wrappers, they are many and hold nothing for a debugger, an optimiser or a sanitizer.
    target_compile_options(tap_${name} PRIVATE -Og -g0 -fno-lto -fno-sanitize=all -fvisibility=hidden -fno-plt)
    target_link_options(tap_${name} PRIVATE LINKER:-Bsymbolic)
    target_link_libraries(tap_${name} PRIVATE ${library} tutti)
    install(TARGETS tap_${name} LIBRARY DESTINATION lib/tutti/tap)
endfunction()

add_subdirectory(mpi)
add_subdirectory(shmem)
add_subdirectory(dat)
