# Fuzz targets for our parsers. `make fuzz` builds them with libFuzzer; otherwise they replay their corpus.
option(TUTTI_FUZZ "Link the fuzz targets with libFuzzer" OFF)

# An archive, from which each target takes what its parser needs.
add_library(fuzzed STATIC fuzz.c ${PROJECT_SOURCE_DIR}/tools/mpiexec/hosts.c)
target_include_directories(fuzzed PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fuzzed PUBLIC tools_common ${CMAKE_DL_LIBS})
foreach(room base boot memory layout reduce transport message coll rma io diagnose stack)
    target_link_libraries(fuzzed PUBLIC tutti_${room})
endforeach()

add_custom_target(fuzzers)
foreach(name hosts orders pmi port_name settings strips)
    add_executable(fuzz_${name} ${name}.c $<$<NOT:$<BOOL:${TUTTI_FUZZ}>>:replay.c>)
    target_link_libraries(fuzz_${name} PRIVATE fuzzed)
    target_link_options(fuzz_${name} PRIVATE $<$<BOOL:${TUTTI_FUZZ}>:-fsanitize=fuzzer>)
    set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    add_dependencies(fuzzers fuzz_${name})
    file(GLOB corpus CONFIGURE_DEPENDS corpus/${name}/*)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${corpus})
    set_tests_properties(fuzz_${name} PROPERTIES TIMEOUT 60)
endforeach()
target_link_options(fuzz_orders PRIVATE LINKER:--wrap=service_offer)
