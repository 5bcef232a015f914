# Every case of the benchmark checks its own data, so a moment of each is a test. No time is looked at.
set(bench ${PROJECT_SOURCE_DIR}/bench)
file(GLOB harness CONFIGURE_DEPENDS ${bench}/harness/*.c)
include_directories(${bench})

add_library(bench_harness OBJECT ${harness})

# The names of the cases that PARTS, a regular expression, have on 1 or 2 ranks.
function(read_cases parts result)
    file(STRINGS ${bench}/cases.csv rows REGEX "^(${parts}),[^,]*,[^,]*,[12],")
    list(TRANSFORM rows REPLACE "^[^,]*,[^,]*,([^,]*),.*$" "\\1")
    set(${result} ${rows} PARENT_SCOPE)
endfunction()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${bench}/cases.csv)

# bench_kernels(FOLDER [LIBRARY]): compiles the kernels in FOLDER, once for all their programs.
function(bench_kernels folder)
    file(GLOB sources CONFIGURE_DEPENDS ${bench}/${folder}/*.c)
    add_library(bench_${folder}_kernels OBJECT ${sources})
    target_link_libraries(bench_${folder}_kernels PUBLIC ${ARGN})
endfunction()

# bench_program(NAME FOLDER [SOURCE...])
function(bench_program name folder)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE bench_${folder}_kernels bench_harness)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endfunction()

# lossy_tests(PROGRAM CASE...): with a library that loses a part of the data, no figure may come out.
function(lossy_tests program)
    foreach(case IN LISTS ARGN)
        string(REPLACE "/" "_" variant ${case})
        tutti_mpi_test(${program} VARIANT ${variant} RANKS 2 ARGS --seconds 0.001 ${case})
        set_tests_properties(${program}.${variant}.2 PROPERTIES PASS_REGULAR_EXPRESSION "wrong data|two PEs hold"
                                                                FAIL_REGULAR_EXPRESSION "hand-over")
    endforeach()
endfunction()

bench_kernels(mpi mpi_abi)
add_dependencies(bench_mpi_kernels mpi_generated)
bench_program(mpibench mpi)
bench_program(mpibench_lossy mpi lossy.c)
foreach(part messages collectives windows files threads)
    read_cases(${part} cases)
    list(FILTER cases EXCLUDE REGEX "/(64000001|12M/live|15000)|among/1000")
    tutti_mpi_test(mpibench VARIANT ${part} RANKS 2 ARGS --seconds 0.0002 ${cases})
endforeach()
read_cases(collectives cases)
list(FILTER cases EXCLUDE REGEX "[kM]/live|among/1000")
tutti_mpi_test(mpibench VARIANT uneven RANKS 1 5
               ARGS --seconds 0.0001 ${cases} alltoall/1k/live gather/1k/live and/16 allgather/alternating halo/1k/live
                    write-all/40k read-all/40k self footprint waiting/2 job)
tutti_mpi_test(mpibench VARIANT threads RANKS 1 ARGS --seconds 0.0002 self/multiple threads-pingpong/2/multiple
                                                     threads-stream/2/multiple/shared)
tutti_mpi_test(mpibench HOSTS ab
               ARGS --seconds 0.001 --hosts host1,host2 pingpong/40k/live socket/40k/live socket-stream)
lossy_tests(mpibench_lossy pingpong/8 pingpong/4k pingpong/4k/live bytes/13 struct/5/live put/16 fence/16/mapped
            accumulate/16 write-all/4k sum_int/40 reduce/16)

if(GFORTRAN)
    set(loops ${bench}/fortran/loops.F90)
    foreach(binding mpif mpi f08)
        add_custom_command(OUTPUT ${binding}.o DEPENDS ${loops} mpifort mpifort_abi
                           COMMAND mpifort -O1 -fPIC -DBINDING_${binding} -c ${loops} -o ${binding}.o)
    endforeach()
    tutti_mpi_program(fortranbench ${bench}/fortran/main.c ${bench}/mpi/team.c ${bench}/mpi/calls.c mpif.o mpi.o f08.o)
    target_link_libraries(fortranbench PRIVATE bench_harness mpifort_abi)
    read_cases(fortran cases)
    tutti_mpi_test(fortranbench RANKS 1 ARGS --seconds 0.0002 rank self alone ${cases})
endif()

bench_kernels(shmem shmem)
add_dependencies(bench_shmem_kernels shmem_generated)
bench_program(shmembench shmem)
bench_program(shmembench_lossy shmem lossy_shmem.c)
read_cases(shmem cases)
tutti_mpi_test(shmembench RANKS 2 ARGS --seconds 0.001 ${cases})
tutti_mpi_test(shmembench VARIANT all RANKS 1 5
               ARGS --seconds 0.001 tickets lock critical/static barrier and/16 sum/4k broadcast/4k fcollect/static)
lossy_tests(shmembench_lossy put/16 get/16/static pingpong/4k add lock and/16)

if(TARGET tutti_dat_provider)
    bench_kernels(dat dat2)
    bench_program(datbench dat)
    add_dependencies(datbench tutti_dat_provider)
    read_cases(dat cases)
    add_test(NAME datbench COMMAND datbench 2 --seconds 0.001 ${cases})
    set_tests_properties(datbench PROPERTIES TIMEOUT 60
                                             ENVIRONMENT DAT_OVERRIDE=${PROJECT_BINARY_DIR}/etc/tutti/dat.conf)
endif()

bench_kernels(floor)
bench_program(bench_floor floor)
add_test(NAME bench_floor COMMAND bench_floor 2 --seconds 0.0002 line-ring line-turns line-receipt line-stream line-swap
                                  line-huddle spin-barrier yield-barrier
                                  ring/300k ring/104/movsb ring/8200/live/nt ring/40k/wide bytes/8201/nt swap/300k
                                  strided/1500/live column/1500 deliver/40k direct/40k/live/mapped
                                  direct-swap/40k/live/mapped allgather/9k/live alltoall/9k/live allreduce/9k/live
                                  reduce-scatter/9k/live gather/9k/live scatter/9k/live reduce/9k/live scan/9k/live
                                  copy/4k add/4k atomic compute/4k pwrite/200k pread/200k)

add_test(NAME bench_two_jobs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/two-jobs $<TARGET_FILE:mpiexec> $<TARGET_FILE:mpibench>)
set_tests_properties(bench_two_jobs PROPERTIES TIMEOUT 60)

add_test(NAME bench_report COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_report.py)
set_tests_properties(bench_floor bench_report PROPERTIES TIMEOUT 60 ENVIRONMENT PYTHONPATH=${bench}/report)
