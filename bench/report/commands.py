"""The command that starts a case on an implementation: its launcher, settings, hosts and CPUs."""

from __future__ import annotations

import os
from pathlib import Path

from cases import BENCH, Case
from implementations import Implementation
from job import Command
from programs import SCRIPTS, conda_prefix, program_path

BOTH_AT_ONCE = '"$@" & "$@"; status=$?; wait $! && exit $status'


def settings_of(implementation: Implementation, is_crowded: bool) -> dict[str, str]:
    more = implementation.when_crowded if is_crowded else implementation.when_roomy
    settings = {}
    for word in f"{implementation.settings} {more}".split():
        name, value = word.split("=", 1)
        if "NEW_UCX" in value:
            value = value.replace("NEW_UCX", str(conda_prefix("ucx")))
        settings[name] = value.replace("REPORT", str(BENCH / "report"))
    return settings


def launcher_words(
    implementation: Implementation, case: Case, settings: dict[str, str], build: Path
) -> list[str]:
    launcher = implementation.launcher
    prefix = conda_prefix(launcher) if implementation.is_peer else build
    words = [
        f"{prefix}/bin/{'oshrun' if implementation.face == 'shmem' else 'mpiexec'}",
        "-n",
        str(case.ranks),
    ]
    if launcher == "openmpi":
        words += ["--allow-run-as-root", "--oversubscribe"]
    if case.hosts > 1:
        each = case.ranks // case.hosts
        if launcher in ("tutti", "openmpi"):  # Hydra passes on the whole environment
            words += ["--host", ",".join(f"{host}:{each}" for host in host_names(case))]
            words += [word for name, value in settings.items() for word in ("-x", f"{name}={value}")]
        else:
            words += ["-hosts", ",".join(host_names(case)), "-ppn", str(each)]
        words += ["--bind-to", "none"] if launcher == "openmpi" else []
    return words


def host_names(case: Case) -> list[str]:
    return [f"host{number + 1}" for number in range(case.hosts)]


def preloading(implementation: Implementation, build: Path) -> list[str]:
    """Puts the witness, and a peer's library, under a program that was built elsewhere."""
    libraries = [program_path(implementation, build)]
    if implementation.is_peer:
        libraries.append(conda_prefix(implementation.library) / "lib/libmpi.so")
    return [
        "env",
        "OMP_NUM_THREADS=1",
        "OPENBLAS_NUM_THREADS=1",
        f"LD_PRELOAD={':'.join(map(str, libraries))}",
    ]


def job_command(implementation: Implementation, case: Case, arguments: list[str], build: Path) -> Command:
    """Starts the program with the jobs, ranks, hosts and CPUs of `case`. For someone else's program, the
    first argument is its path."""
    cpus = sorted(os.sched_getaffinity(0))[: case.cpus]
    settings = settings_of(implementation, is_crowded=case.jobs * case.ranks * case.threads > len(cpus))
    environment = {**os.environ, **settings}
    words = ["taskset", "--cpu-list", ",".join(map(str, cpus))] if case.cpus else []
    program = [str(program_path(implementation, build))]

    if implementation.face == "dat":
        environment["DAT_OVERRIDE"] = f"{build}/etc/tutti/dat.conf"
    if implementation.face in ("floor", "dat"):  # these fork their own ranks
        return Command([*words, *program, str(case.ranks), *arguments], environment)

    if implementation.face == "python":
        python = conda_prefix(f"mpi4py-{implementation.library}") / "bin/python"
        program = [str(python), str(BENCH / "python/main.py"), *program]
    if implementation.face == "programs":
        program = preloading(implementation, build)
    if case.jobs > 1:
        words += ["sh", "-c", BOTH_AT_ONCE, "sh"]
    if implementation.launcher == "impi":
        prefix = conda_prefix("impi")
        environment.update(I_MPI_ROOT=str(prefix), FI_PROVIDER_PATH=f"{prefix}/lib")
        environment["PATH"] = f"{prefix}/bin:{environment['PATH']}"
    if case.hosts > 1:
        words += [str(SCRIPTS / "with-hosts"), str(case.hosts)]
        program += ["--hosts", ",".join(host_names(case))]
    launcher = launcher_words(implementation, case, settings, build)
    return Command([*words, *launcher, *program, *arguments], environment)
