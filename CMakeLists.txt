cmake_minimum_required(VERSION 3.22)
project(Tutti VERSION 0.1.0 LANGUAGES C DESCRIPTION "MPI 5.0, OpenSHMEM 1.6 and the uDAPL collectives on one engine")

option(TUTTI_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BUILD_TESTING "Build the tests" ON)
# A release must still build when a later compiler has learnt a new warning.
if(EXISTS ${PROJECT_SOURCE_DIR}/.git)
    set(is_checkout ON)
endif()
option(TUTTI_WERROR "Treat warnings as errors" ${is_checkout})

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the shape of an installation, so tests run what users get.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE TUTTI_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $<$<BOOL:${TUTTI_WERROR}>:-Werror>)
# Unoptimised, GCC keeps the branches of an inlined copy that its length rules out, and then warns of them.
add_compile_options("$<$<AND:$<CONFIG:Debug>,$<C_COMPILER_ID:GNU>>:-Wno-stringop-overflow;-Wno-stringop-overread>")
# A blocking call queues what lies on its stack, and GCC cannot see that it has left the queue by the return.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
    add_compile_options(-Wno-dangling-pointer)
endif()
if(TUTTI_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc>=2.0)
pkg_check_modules(UCX ucx>=1.10)
pkg_check_modules(PMIX pmix>=3)
pkg_check_modules(LIBDW libdw>=0.170)
set(optional_parts TUTTI_HAS_UCX=$<BOOL:${UCX_FOUND}> TUTTI_HAS_PMIX=$<BOOL:${PMIX_FOUND}>
                   TUTTI_HAS_LIBDW=$<BOOL:${LIBDW_FOUND}>)

# tutti_link(FOLDER FILE NAME): another name for a file, in the build tree and in an installation.
function(tutti_link folder file name)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    file(CREATE_LINK ${file} ${PROJECT_BINARY_DIR}/${folder}/${name} SYMBOLIC)
    install(FILES ${PROJECT_BINARY_DIR}/${folder}/${name} DESTINATION ${folder})
endfunction()

include(fortran.cmake)

add_subdirectory(src)
add_subdirectory(tools)
add_subdirectory(examples)
add_subdirectory(packaging)
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
