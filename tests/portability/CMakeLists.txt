# What takes only a moment. scripts/portability has the rest.
add_test(NAME exports COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/exports.py ${CMAKE_NM}
                              ${PROJECT_BINARY_DIR})
set_tests_properties(exports PROPERTIES TIMEOUT 60 LABELS core)

if(old_cpu)
    add_test(NAME old_cpu.info COMMAND ${old_cpu} $<TARGET_FILE:tutti_info> info)
    add_test(NAME old_cpu.poisson COMMAND ${old_cpu} $<TARGET_FILE:mpiexec> -n 2 ${old_cpu} $<TARGET_FILE:poisson> 30)
    set_tests_properties(old_cpu.info PROPERTIES PASS_REGULAR_EXPRESSION "reduction kernels: SSE2")
    set_tests_properties(old_cpu.info old_cpu.poisson PROPERTIES TIMEOUT 60 LABELS old_cpu)
endif()
