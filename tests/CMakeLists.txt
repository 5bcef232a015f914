# tutti_test_program(NAME SOURCE... [LINK library...]): a program in the build's tests/bin.
function(tutti_test_program name)
    cmake_parse_arguments(PARSE_ARGV 1 program "" "" LINK)
    add_executable(${name} ${program_UNPARSED_ARGUMENTS})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(${name} PRIVATE ${program_LINK})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endfunction()

# The same, built against the standard ABI.
function(tutti_mpi_program name)
    tutti_test_program(${name} ${ARGN} LINK mpi_abi m)
endfunction()

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# The same, with cmocka, as a test of the rooms that it links.
function(tutti_unit_test name)
    tutti_test_program(${name} ${ARGN} LINK PkgConfig::CMOCKA)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 60)
endfunction()

set(with_hosts ${PROJECT_SOURCE_DIR}/scripts/with-hosts)

# Sets `launch` to a command that runs what follows it on test hosts: rank by rank, on the one that its letter
# in `placement` names.
function(launch_on_hosts placement)
    set(hosts "")
    set(most 1)
    string(REGEX MATCHALL . letters ${placement})
    foreach(letter IN LISTS letters)
        string(FIND _abcdefgh ${letter} number)
        list(APPEND hosts host${number})
        if(number GREATER most)
            set(most ${number})
        endif()
    endforeach()
    list(LENGTH hosts ranks)
    list(JOIN hosts , hosts)
    set(launch ${with_hosts} ${most} $<TARGET_FILE:mpiexec> --host ${hosts} -n ${ranks} PARENT_SCOPE)
endfunction()

file(STRINGS hosts/one-host.txt one_host REGEX "^[^#]")
list(JOIN one_host | one_host)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS hosts/one-host.txt)

function(copy_expectations from to)
    foreach(name ENVIRONMENT PASS_REGULAR_EXPRESSION FAIL_REGULAR_EXPRESSION WILL_FAIL RUN_SERIAL)
        get_property(value TEST ${from} PROPERTY ${name})
        if(value)
            set_property(TEST ${to} PROPERTY ${name} "${value}")
        endif()
    endforeach()
endfunction()

# For `make test-hosts`: the same test unevenly on two hosts, and round-robin on three.
function(add_twins_on_hosts name ranks)
    if(ranks LESS 2 OR NOT UCX_FOUND OR name MATCHES "^(${one_host})")
        return()
    endif()
    math(EXPR first "(${ranks} + 2) / 3")
    string(REPEAT a ${first} uneven)
    string(REPEAT b ${ranks} rest)
    string(APPEND uneven ${rest})
    string(REPEAT abc ${ranks} round_robin)
    foreach(kind uneven round_robin)
        string(SUBSTRING ${${kind}} 0 ${ranks} placement)
        launch_on_hosts(${placement})
        add_test(NAME ${name}.${kind} CONFIGURATIONS hosts COMMAND ${launch} ${ARGN})
        set_tests_properties(${name}.${kind} PROPERTIES TIMEOUT 300 LABELS hosts SKIP_RETURN_CODE 77)
        cmake_language(EVAL CODE "cmake_language(DEFER CALL copy_expectations ${name} ${name}.${kind})")
        if(ranks EQUAL 2)
            break()
        endif()
    endforeach()
endfunction()

# The core tests are those that scripts/portability runs with other compilers and on other CPUs.
set(core_programs "^(p2p|coll_(reference|sequences|bits|mapped)|reduce_.*|datatype_.*|comm_(communicators|threads)|\
window_(model|types|contention)|shmem_(atomics|locks|transfers|waits)|teams_types|abi_(standard|late)|poisson)$")
add_custom_target(core_tests)
add_dependencies(core_tests mpiexec tutti_info mpi_mpich mpi_openmpi_cxx mpi_fortran_generated copy_unit layout_unit reduce_unit)

# The tests that have threads, by name, for `make test-races`.
set(threaded "^(storm|[a-z]+_threads|(p2p|sessions|shmem_locks|window_contention).threads|p2p.locked|p2p_partitioned|\
comm_info|dat_beside_mpi|process_ports|process_spawn)[.]")
add_custom_target(threaded_tests DEPENDS mpiexec)

# An x86-64 CPU with nothing past SSE3.
find_program(QEMU_X86_64 qemu-x86_64)
if(QEMU_X86_64 AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT TUTTI_SANITIZE)
    set(old_cpu ${QEMU_X86_64} -cpu qemu64)
endif()

function(add_twin_on_old_cpu name ranks)
    if(old_cpu)
        add_test(NAME ${name}.old_cpu CONFIGURATIONS old_cpu COMMAND mpiexec -n ${ranks} ${old_cpu} ${ARGN})
        set_tests_properties(${name}.old_cpu PROPERTIES TIMEOUT 600 LABELS old_cpu SKIP_RETURN_CODE 77)
        cmake_language(EVAL CODE "cmake_language(DEFER CALL copy_expectations ${name} ${name}.old_cpu)")
    endif()
endfunction()

# tutti_mpi_module(NAME SOURCE...): a library that uses MPI, for a test to load.
function(tutti_mpi_module name)
    add_library(${name} MODULE ${ARGN})
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fixtures)
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(${name} PRIVATE mpi_abi)
endfunction()

# tutti_mpi_test(PROGRAM [RANKS n...] [HOSTS placement...] [VARIANT name] [ARGS word...] [ENV NAME=value...]
#                [TIMEOUT seconds] [LABELS label...]): runs PROGRAM under our mpiexec, once for each rank count, and
# once on test hosts for each placement, such as aabb or abcab, which has a host's letter for each rank.
function(tutti_mpi_test program)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "VARIANT;TIMEOUT" "RANKS;HOSTS;ARGS;ENV;LABELS")
    if(NOT test_TIMEOUT)
        set(test_TIMEOUT 60)
    endif()
    if(CMAKE_CROSSCOMPILING_EMULATOR)
        math(EXPR test_TIMEOUT "10 * ${test_TIMEOUT}")
    endif()
    if(NOT UCX_FOUND)
        unset(test_HOSTS)
    endif()
    foreach(shape IN LISTS test_RANKS test_HOSTS)
        string(JOIN "." name ${program} ${test_VARIANT} ${shape})
        set(labels ${test_LABELS})
        if(shape IN_LIST test_RANKS)
            set(launch mpiexec -n ${shape} ${CMAKE_CROSSCOMPILING_EMULATOR})
            add_twins_on_hosts(${name} ${shape} $<TARGET_FILE:${program}> ${test_ARGS})
            if(program MATCHES ${core_programs} AND shape LESS_EQUAL 3)
                list(APPEND labels core)
                add_dependencies(core_tests ${program})
                add_twin_on_old_cpu(${name} ${shape} $<TARGET_FILE:${program}> ${test_ARGS})
            endif()
        else()
            launch_on_hosts(${shape})
            list(APPEND labels hosts)
        endif()
        if(name MATCHES ${threaded})
            list(APPEND labels threads)
            add_dependencies(threaded_tests ${program})
        endif()
        add_test(NAME ${name} COMMAND ${launch} $<TARGET_FILE:${program}> ${test_ARGS})
        set_tests_properties(${name} PROPERTIES TIMEOUT ${test_TIMEOUT} ENVIRONMENT "${test_ENV}"
                                                LABELS "${labels}" SKIP_RETURN_CODE 77)
    endforeach()
endfunction()

# tutti_python_test(NAME MODULE[.CLASS]... [AT_ONCE n] [UNDER word...] [ENV NAME=value...] [TIMEOUT seconds]
#                   [LABELS label...] [CONFIGURATIONS name]): runs those unit tests of this folder. Cases that
# mostly wait may run n at once. UNDER is a command that runs them.
function(tutti_python_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "AT_ONCE;TIMEOUT" "UNDER;ENV;LABELS;CONFIGURATIONS")
    if(NOT test_AT_ONCE)
        set(test_AT_ONCE 1)
    endif()
    if(NOT test_TIMEOUT)
        set(test_TIMEOUT 300)
    endif()
    set(tests ${PROJECT_SOURCE_DIR}/tests)
    add_test(NAME ${name} CONFIGURATIONS ${test_CONFIGURATIONS} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
             COMMAND ${test_UNDER} ${Python3_EXECUTABLE} -B ${tests}/python/run_cases.py --at-once ${test_AT_ONCE}
                     ${test_UNPARSED_ARGUMENTS})
    set(environment PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}:${tests}/python:${tests}/hosts LC_MESSAGES=C
                    BUILD=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND} COMPILER=${CMAKE_C_COMPILER}
                    PROGRAM_FLAGS=$<$<BOOL:${TUTTI_SANITIZE}>:-fsanitize=address,undefined> ${test_ENV})
    set_tests_properties(${name} PROPERTIES TIMEOUT ${test_TIMEOUT} ENVIRONMENT "${environment}"
                                            LABELS "${test_LABELS}" SKIP_RETURN_CODE 77)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
    cmake_path(GET suite PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
