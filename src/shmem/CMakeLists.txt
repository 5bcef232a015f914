# OpenSHMEM's rules go into libtutti. libshmem holds the entry points, and the rules that are inlined into them.
set(api ${PROJECT_SOURCE_DIR}/api/shmem)
set(headers shmem.h pshmem.h shmemx.h)
list(TRANSFORM headers PREPEND ${PROJECT_BINARY_DIR}/include/mpp/ OUTPUT_VARIABLE forwarding_headers)
list(TRANSFORM headers PREPEND ${PROJECT_BINARY_DIR}/include/)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${api} ${api}/*.calls)
list(TRANSFORM entries REPLACE "(.+)\\.calls" "${PROJECT_BINARY_DIR}/generated/shmem_entries/\\1.c")

file(GLOB table CONFIGURE_DEPENDS ${api}/../files.py ${api}/*.py ${api}/*.calls ${api}/*.in)
add_custom_command(OUTPUT ${headers} ${forwarding_headers} ${entries} DEPENDS ${table}
                   COMMENT "Generating OpenSHMEM's headers and entry points"
                   COMMAND Python3::Interpreter -B -m shmem.generate ${PROJECT_BINARY_DIR} WORKING_DIRECTORY ${api}/..)
add_custom_target(shmem_generated DEPENDS ${headers} ${forwarding_headers} ${entries})
install(FILES ${headers} DESTINATION include)
install(FILES ${forwarding_headers} DESTINATION include/mpp)

file(GLOB rules CONFIGURE_DEPENDS *.c)
tutti_room(shmem ${rules})

add_library(shmem SHARED ${entries})
set_target_properties(shmem PROPERTIES SOVERSION 1 BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")
target_include_directories(shmem PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(shmem PRIVATE -fno-plt -fno-semantic-interposition -fno-strict-aliasing)
target_link_libraries(shmem PRIVATE tutti)
install(TARGETS shmem LIBRARY DESTINATION lib)
# The entry points only forward: line numbers are all that a debugger needs of them, and a sanitizer nothing.
set(entry_options "-Wno-missing-prototypes;-Wno-unused-parameter;-g1;-fno-sanitize=all")
set_source_files_properties(${entries} PROPERTIES COMPILE_OPTIONS "${entry_options}")

set(taps ${PROJECT_BINARY_DIR}/generated/shmem_taps.c)
add_custom_command(OUTPUT ${taps} DEPENDS ${table} ${api}/fortran.names COMMENT "Generating OpenSHMEM's taps"
                   COMMAND Python3::Interpreter -B -m shmem.taps ${PROJECT_BINARY_DIR} WORKING_DIRECTORY ${api}/..)
tutti_tap(shmem shmem ${taps})
target_include_directories(tap_shmem PRIVATE ${PROJECT_SOURCE_DIR}/src)

foreach(target tutti_shmem shmem tap_shmem)
    add_dependencies(${target} shmem_generated)
    target_include_directories(${target} PUBLIC ${PROJECT_BINARY_DIR}/include)
    target_compile_definitions(${target} PRIVATE TUTTI_OMIT_FUNCTIONS)
endforeach()

add_subdirectory(fortran)
