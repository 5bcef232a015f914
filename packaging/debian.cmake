# CPack runs this on the staged installation. It adds the package's few names in /usr, all of which say "tutti".
set(prefix ${CPACK_INSTALL_PREFIX})
set(stage ${CPACK_TEMPORARY_DIRECTORY})

function(link file name)
    cmake_path(GET name PARENT_PATH folder)
    file(MAKE_DIRECTORY ${stage}${folder})
    file(CREATE_LINK ${prefix}/${file} ${stage}${name} SYMBOLIC)
endfunction()

# Debian's own MPIs stand side by side in the same way, as mpicc.openmpi and mpicc.mpich.
file(GLOB commands RELATIVE ${stage}${prefix}/bin ${stage}${prefix}/bin/*)
foreach(command IN LISTS commands)
    set(name ${command}.tutti)
    if(command STREQUAL "tutti")
        set(name tutti)
    endif()
    link(bin/${command} /usr/bin/${name})
    if(EXISTS ${stage}${prefix}/share/man/man1/${command}.1)
        link(share/man/man1/${command}.1 /usr/share/man/man1/${name}.1)
    endif()
endforeach()

link(share/modulefiles/tutti/${CPACK_PACKAGE_VERSION} /usr/share/modules/modulefiles/tutti/${CPACK_PACKAGE_VERSION})
link(share/doc/tutti/LICENSE /usr/share/doc/tutti/copyright)
link(share/doc/tutti /usr/share/doc/tutti/manual)

# Through a link, these would look for the installation in /usr.
file(GLOB packages RELATIVE ${stage}${prefix} ${stage}${prefix}/lib/pkgconfig/*.pc)
foreach(package IN LISTS packages)
    file(READ ${stage}${prefix}/${package} text)
    string(REPLACE "\${pcfiledir}/../.." ${prefix} text "${text}")
    file(WRITE ${stage}/usr/${package} "${text}")
endforeach()

# Whatever the packager's umask.
execute_process(COMMAND chmod -R u=rwX,go=rX ${stage} COMMAND_ERROR_IS_FATAL ANY)
