# Jobs on several hosts: joining each launcher, mpiexec's hand-off, and faults.
tutti_mpi_program(hosts_actor actor.c)

if(TARGET tutti_dat_provider)
    tutti_mpi_program(hosts_dat_first dat_first.c ../dat/harness.c)
    target_link_libraries(hosts_dat_first PRIVATE dat2)
    add_dependencies(hosts_dat_first tutti_dat_provider)
    tutti_mpi_test(hosts_dat_first HOSTS aab ENV DAT_OVERRIDE=${PROJECT_BINARY_DIR}/etc/tutti/dat.conf)
endif()

tutti_mpi_program(hosts_late_loader late_loader.c)
tutti_mpi_module(hosts_late_library late_library.c)
tutti_mpi_test(hosts_late_loader HOSTS abab ARGS $<TARGET_FILE:hosts_late_library>)

set(cases joining.WithoutMapping handoff.Seating)
if(UCX_FOUND)
    list(APPEND cases joining.UnderHydra joining.UnderSlurmPmi2 joining.Surroundings handoff.ToHydra handoff.Details
                      faults.UnderHydra faults.WhileHydraStarts faults.LeftRunningByPmi2)
endif()
if(UCX_FOUND AND PMIX_FOUND)
    list(APPEND cases joining.UnderPrterun joining.UnderSlurmPmix handoff.ToPrterun handoff.ToSrun
                      faults.UnderPrterun faults.UnderSrun faults.LeftRunningByPmix)
endif()

# Each case has hosts of its own, and mostly waits for a launcher or a time-out.
foreach(case IN LISTS cases)
    # `make test` has these faults under another launcher.
    set(only "")
    if(case MATCHES "faults.*(Prterun|Pmix)")
        set(only CONFIGURATIONS hosts)
    endif()
    tutti_python_test(hosts.${case} test_${case} AT_ONCE 3 LABELS hosts ${only})
endforeach()
