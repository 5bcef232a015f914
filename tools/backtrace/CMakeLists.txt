# The program that a failing rank runs. Without it, a rank says only which signal it got.
if(NOT LIBDW_FOUND)
    return()
endif()

add_executable(tutti_backtrace main.c unwind.c ${PROJECT_SOURCE_DIR}/src/diagnose/ledger.c
                               ${PROJECT_SOURCE_DIR}/src/diagnose/report/ranks.c)
target_include_directories(tutti_backtrace SYSTEM PRIVATE ${LIBDW_INCLUDE_DIRS})
target_link_libraries(tutti_backtrace PRIVATE tools_common tutti_base tutti_stack ${CMAKE_DL_LIBS})
set_target_properties(tutti_backtrace PROPERTIES OUTPUT_NAME backtrace
                                                 RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tutti)
install(TARGETS tutti_backtrace RUNTIME DESTINATION lib/tutti)
add_dependencies(mpiexec tutti_backtrace)
