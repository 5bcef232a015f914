# A man page is its command's --help, so the two cannot differ, and some sections from a file in this folder.
find_program(HELP2MAN help2man)
if(NOT HELP2MAN OR CMAKE_CROSSCOMPILING)
    message(STATUS "Left out the man pages: they take help2man, and commands that run on this machine")
endif()

# tutti_manual(TARGET SECTIONS SUMMARY): the page of a command, with those sections that SECTIONS.h2m has.
function(tutti_manual target sections summary)
    if(NOT HELP2MAN OR CMAKE_CROSSCOMPILING)
        return()
    endif()
    get_property(command TARGET ${target} PROPERTY OUTPUT_NAME)
    if(NOT command)
        set(command ${target})
    endif()
    set(sections ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${sections}.h2m)
    set(folder ${PROJECT_BINARY_DIR}/share/man/man1)
    file(MAKE_DIRECTORY ${folder})
    add_custom_command(OUTPUT ${folder}/${command}.1 DEPENDS ${target} ${sections} VERBATIM
                       COMMAND ${HELP2MAN} --no-info --name=${summary} --version-string=${PROJECT_VERSION}
                               "--source=Tutti ${PROJECT_VERSION}" --include=${sections}
                               --output=${folder}/${command}.1 $<TARGET_FILE:${target}>
                       COMMENT "Writing the man page of ${command}")
    add_custom_target(${command}_manual ALL DEPENDS ${folder}/${command}.1)
    install(FILES ${folder}/${command}.1 DESTINATION share/man/man1)
endfunction()
