"""Installs the peers, and builds each face's program against each library."""

from __future__ import annotations

import os
import subprocess
from functools import cache
from pathlib import Path

from cases import BENCH
from implementations import Implementation

SCRIPTS = BENCH.parent / "scripts"
OPTIMISE = ["-O3", "-march=native", "-g"]
BORROWED = {"fortran": ["mpi/team.c", "mpi/calls.c"], "python": ["mpi/team.c"]}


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
    if "NEW_UCX" in implementation.settings:
        conda_prefix("ucx")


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
