# Models of the protocols between processes, which spin checks in every interleaving. When one fails,
# `VARIANT=1 ./pan -r` in its build folder replays the steps that led there.
find_program(SPIN spin)
if(NOT SPIN)
    message(WARNING "spin was not found, so the models of the ring, the alarm and the lock are not checked")
endif()
if(NOT SPIN OR TUTTI_SANITIZE OR CMAKE_CROSSCOMPILING)
    return()
endif()

# tutti_model(NAME SOUND variant... BROKEN variant...): a variant is a model's switches,
# joined by dots. Each broken one has a fault put in on purpose, which shows that the model can see it.
function(tutti_model name)
    cmake_parse_arguments(PARSE_ARGV 1 model "" "" "SOUND;BROKEN")
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
    file(MAKE_DIRECTORY ${folder})
    configure_file(${name}.pml ${folder} COPYONLY) # spin keeps its trail beside the model
    configure_file(memory.pml ${folder} COPYONLY)
    add_custom_command(OUTPUT ${folder}/pan DEPENDS ${name}.pml memory.pml WORKING_DIRECTORY ${folder}
                       COMMAND ${SPIN} -a ${name}.pml
                       COMMAND ${CMAKE_C_COMPILER} -O1 -w -DSAFETY -DMEMLIM=1024 -o pan pan.c)
    add_custom_target(model_${name} ALL DEPENDS ${folder}/pan)
    foreach(variant IN LISTS model_SOUND model_BROKEN)
        set(test model_${name}.${variant})
        string(REPLACE . "=1;" switches ${variant}=1)
        add_test(NAME ${test} COMMAND ${folder}/pan -n -b -m100000 -w20 WORKING_DIRECTORY ${folder})
        set_tests_properties(${test} PROPERTIES TIMEOUT 120 ENVIRONMENT "${switches}")
        if(variant IN_LIST model_SOUND)
            set_tests_properties(${test} PROPERTIES PASS_REGULAR_EXPRESSION "errors: 0"
                                                    FAIL_REGULAR_EXPRESSION "Search not completed")
        else()
            set_tests_properties(${test} PROPERTIES PASS_REGULAR_EXPRESSION
                                                    "pan:1: (assertion violated|invalid end state)")
        endif()
    endforeach()
endfunction()

tutti_model(ring SOUND as_written
            BROKEN stale_cell_kept stale_for_half_a_lap no_spare_cell relaxed_mark early_report rare_report)
tutti_model(bells SOUND as_written slow_stores
            BROKEN dropped_at_once slow_stores.no_unlisted_looks relaxed_bell rung_before_bell bells_cleared_late)
tutti_model(alarm SOUND as_written chained one_thread two_lanes two_lanes.chained naps
            BROKEN no_grace no_last_look naps.unfenced_waker chained.alarm_does_not_count
                   two_lanes.chained.one_try)
tutti_model(lock SOUND as_written BROKEN no_membarrier no_second_look relaxed_release)
