# Tutti as a newcomer meets it. Outside projects are built without the flags that a sanitized library needs.
if(TUTTI_SANITIZE OR CMAKE_CROSSCOMPILING)
    return()
endif()

# install_test(NAME SECONDS [CONFIGURATIONS name])
function(install_test name seconds)
    add_test(NAME install.${name} ${ARGN} COMMAND Python3::Interpreter -B -m unittest test_${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set(environment BUILD=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND} VERSION=${PROJECT_VERSION}
                    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/launcher)
    set_tests_properties(install.${name} PROPERTIES TIMEOUT ${seconds} ENVIRONMENT "${environment}")
endfunction()

install_test(build_systems 300)
install_test(tools 180)
install_test(debian 180)
install_test(release 1800 CONFIGURATIONS release)
