# What an installation holds beside the software, and the two forms of a release.
set(module share/modulefiles/tutti)
configure_file(modulefile.in ${PROJECT_BINARY_DIR}/${module}/${PROJECT_VERSION} @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/${module}/${PROJECT_VERSION} DESTINATION ${module})

install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION share/doc/tutti)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/tutti PATTERN CMakeLists.txt EXCLUDE)

set(release tutti-${PROJECT_VERSION})
add_custom_target(dist COMMAND git archive --prefix=${release}/ --output=${PROJECT_BINARY_DIR}/${release}.tar.gz HEAD
                  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMENT "Packing the last commit into ${release}.tar.gz" VERBATIM)

# The Debian package is a whole installation in a folder that no loader, compiler or shell searches.
set(CPACK_GENERATOR DEB)
set(CPACK_SET_DESTDIR ON) # so that dat.conf gets the final path
set(CPACK_INSTALL_PREFIX /opt/tutti)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debian.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_NAME tutti)
set(CPACK_PACKAGE_CONTACT "The Tutti authors")
set(CPACK_PACKAGE_DESCRIPTION "Tutti also runs programs that were built for Open MPI or MPICH, without a rebuild.
It lives in ${CPACK_INSTALL_PREFIX}, beside the system's MPI, and its commands are on the
path as mpicc.tutti, mpiexec.tutti and so on.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The profile's modules have no run path, and would seem to need the system's MPI.
set(lib ${CPACK_INSTALL_PREFIX}/lib)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${lib} ${lib}/tutti/mpich ${lib}/tutti/openmpi)
# What the wrappers run, and what is loaded on demand.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc, libc6-dev, g++, gfortran, libdw1, libucx0, libpmix2")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "environment-modules, mpich | slurm-client")
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
