# Tutti as a newcomer meets it. Outside projects are built without the flags that a sanitized library needs.
if(TUTTI_SANITIZE OR CMAKE_CROSSCOMPILING)
    return()
endif()

set(version ENV VERSION=${PROJECT_VERSION})
tutti_python_test(install.use test_debian test_build_systems test_tools ${version} AT_ONCE 2)
tutti_python_test(install.release test_release ${version} TIMEOUT 1800 CONFIGURATIONS release)
