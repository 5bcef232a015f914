"""Usage, from the folder api/: python3 -m fortran OUTPUT_FOLDER"""

from __future__ import annotations

import sys
from pathlib import Path

import table
from files import write

from . import modules, symbols, wrappers
from .routines import has_fortran_form

HERE = Path(__file__).parent


def generate(source: Path, output: Path) -> None:
    calls = [call for call in table.read_calls(source) if has_fortran_form(call)]
    handles = table.read_values(source / "handles.values")
    constants = table.read_values(source / "constants.values")

    parts = modules.parts([call for call in calls if call.is_in("standard")], handles, constants)
    write(output / "include/mpif.h", [modules.fill(HERE / "mpif.h.in", parts)])
    for name in ("types", "mpi", "mpi_f08"):
        write(output / f"generated/fortran/{name}.f90", [modules.fill(HERE / f"{name}.f90.in", parts)])

    for abi in table.ABIS:
        folder = output / "generated" / abi
        own = [call for call in calls if call.is_in(abi)]
        write(folder / "fortran_entries.c", wrappers.entry_points(abi, own))
        write(folder / "fortran_profiling.txt", wrappers.profiling_names(abi, own))
        write(folder / "fortran_names.h", symbols.helper_names(abi, handles))
        if abi != "standard":
            write(folder / "types.f90", modules.vendor_types(abi))


generate(HERE.parent / "mpi", Path(sys.argv[1]))
