"""Builds each face's program against each library, and gives the command that starts it."""

from __future__ import annotations

import os
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cases import BENCH, Case
from implementations import Implementation

SCRIPTS = BENCH.parent / "scripts"
OPTIMISE = ["-O3", "-march=native", "-g"]
BORROWED = {"fortran": ["mpi/team.c", "mpi/calls.c"], "python": ["mpi/team.c"]}
BOTH_AT_ONCE = '"$@" & "$@"; status=$?; wait $! && exit $status'


@cache
def conda_prefix(name: str) -> Path:
    """Installs it if it is missing."""
    return Path(subprocess.check_output([SCRIPTS / "conda-prefix", name], text=True).strip())


def install(implementation: Implementation) -> None:
    if implementation.library not in ("tutti", "floor"):
        conda_prefix(implementation.library)
    if implementation.library == "impi":
        conda_prefix("mpich")
    if implementation.face == "python":
        conda_prefix(f"mpi4py-{implementation.library}")
    settings_of(implementation, is_crowded=False)


def program_path(implementation: Implementation, build: Path) -> Path:
    alone = {"floor": "floor", "programs": "witness.so"}  # these are linked to no library
    face = implementation.face
    return build / "bench" / alone.get(face, f"{face}bench-{implementation.library}")


def library_options(implementation: Implementation, build: Path) -> list[str]:
    library, face = implementation.library, implementation.face
    if face in ("floor", "programs"):
        return []
    if face == "dat":
        return ["-ldat2"]  # which loads the provider
    if library == "tutti":
        prefix, names = build, ["-lshmem" if face == "shmem" else "-lmpi_abi"]
    else:
        prefix, names = conda_prefix(library), ["-loshmem", "-lmpi"] if face == "shmem" else ["-lmpi"]
    headers = conda_prefix("mpich") if library == "impi" else prefix  # Intel ships none, but has MPICH's ABI
    return [f"-isystem{headers}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", *names]


def fortran_options(library: str, build: Path) -> list[str]:
    """Where the modules and the bindings are."""
    if library == "openmpi":
        bindings = ["-lmpi_usempif08", "-lmpi_usempi_ignore_tkr", "-lmpi_mpifh"]
        return [f"-I{conda_prefix(library)}/include", *bindings]
    # conda-forge's modules for MPICH are too new for Debian's gfortran, and Debian's have the same ABI.
    wrapper = str(build / "bin/mpifort") if library == "tutti" else "mpifort.mpich"
    words = subprocess.check_output([wrapper, "-show"], text=True).split()
    binding = "-lmpifort_abi" if library == "tutti" else "-lmpifort"
    return [*(word for word in words if word.startswith("-I")), binding]


def compile_loops(program: Path, options: list[str]) -> list[str]:
    """Returns what the Fortran program is to be linked with."""
    folder = program.with_suffix(".objects")
    folder.mkdir(exist_ok=True)
    bindings = ("mpif", "mpi", "f08")
    for binding in bindings:
        source = [f"-DBINDING_{binding}", "-c", str(BENCH / "fortran/loops.F90"), "-o", f"{binding}.o"]
        subprocess.run(
            [os.environ.get("FC", "gfortran"), *OPTIMISE, *source, *options], cwd=folder, check=True
        )
    return [*(f"{folder}/{binding}.o" for binding in bindings), *options, "-lgfortran"]


def compile_program(implementation: Implementation, build: Path) -> None:
    """Every library gets the same compiler and options."""
    program, face = program_path(implementation, build), implementation.face
    folders = [face] if face == "programs" else ["harness", face]
    files = sorted(file for folder in folders for file in (BENCH / folder).iterdir())
    files += [BENCH / file for file in BORROWED.get(face, [])]
    if implementation.library == "tutti":
        files += (build / "include").iterdir()
    if program.exists() and program.stat().st_mtime > max(file.stat().st_mtime for file in files):
        return
    program.parent.mkdir(parents=True, exist_ok=True)
    compiler = [os.environ.get("CC", "cc"), *OPTIMISE, "-D_GNU_SOURCE", f"-I{BENCH}"]
    inputs = [str(file) for file in files if file.suffix == ".c"]
    if face in ("python", "programs"):
        inputs += ["-shared", "-fPIC"]
    if face == "fortran":
        inputs += compile_loops(program, fortran_options(implementation.library, build))
    options = library_options(implementation, build)
    subprocess.run([*compiler, *inputs, "-o", str(program), *options], check=True)


@dataclass(frozen=True)
class Command:
    words: list[str]
    environment: dict[str, str]
    folder: Path | None = None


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
