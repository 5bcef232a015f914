# DAT's rules go into libtutti. Only the small library in registry/, which libdat2 loads, links libdat2.
find_path(DAT_INCLUDE_DIR dat2/dat_ib_extensions.h)
find_library(DAT_LIBRARY dat2)
if(NOT DAT_INCLUDE_DIR OR NOT DAT_LIBRARY)
    message(STATUS "Leaving out the uDAPL provider: libdat2 or its headers (libdapl-dev) were not found")
    return()
endif()

add_library(dat2 UNKNOWN IMPORTED GLOBAL)
set_target_properties(dat2 PROPERTIES IMPORTED_LOCATION ${DAT_LIBRARY}
                                      INTERFACE_INCLUDE_DIRECTORIES ${DAT_INCLUDE_DIR})

file(GLOB rules CONFIGURE_DEPENDS *.c)
tutti_room(dat ${rules})
target_include_directories(tutti_dat SYSTEM PRIVATE ${DAT_INCLUDE_DIR})
target_compile_options(tutti_dat PRIVATE -fno-tree-slp-vectorize)
target_compile_definitions(tutti_dat PRIVATE TUTTI_VERSION_MAJOR=${PROJECT_VERSION_MAJOR}
                                             TUTTI_VERSION_MINOR=${PROJECT_VERSION_MINOR})

add_library(tutti_dat_provider MODULE registry/registry.c)
target_include_directories(tutti_dat_provider PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tutti_dat_provider PRIVATE tutti dat2)
# libdat2 unloads a provider with its last adapter, but the engine's thread and peers outlive that.
target_link_options(tutti_dat_provider PRIVATE LINKER:-z,nodelete)
set_target_properties(tutti_dat_provider PROPERTIES OUTPUT_NAME tutti_dat
                                                    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tutti
                                                    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/..")
install(TARGETS tutti_dat_provider LIBRARY DESTINATION lib/tutti)

# libdat2 knows no path relative to the file, so an installation writes its own.
set(prefix ${PROJECT_BINARY_DIR})
configure_file(dat.conf.in ${PROJECT_BINARY_DIR}/etc/tutti/dat.conf @ONLY)
set(prefix @prefix@)
configure_file(dat.conf.in dat.conf.in @ONLY)
install(CODE "cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
              set(registry \"\${prefix}/etc/tutti/dat.conf\")
              configure_file(\"${CMAKE_CURRENT_BINARY_DIR}/dat.conf.in\" \"\$ENV{DESTDIR}\${registry}\" @ONLY
                             NO_SOURCE_PERMISSIONS)
              list(APPEND CMAKE_INSTALL_MANIFEST_FILES \"\${registry}\")")
