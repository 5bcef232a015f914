"""Turns the API table into C. Usage: generate.py OUTPUT_FOLDER"""

from __future__ import annotations

import sys
from pathlib import Path

import entries
import headers
import table
import taps
from files import write


def generate(source: Path, output: Path) -> None:
    calls = table.read_calls(source)
    handles = table.read_values(source / "handles.values")
    constants = table.read_values(source / "constants.values")
    template = (source / "mpi.h.in").read_text().rstrip()

    write(output / "include/mpi.h", [headers.public_header(template, calls, handles, constants)])
    write(output / "generated/mpi/rules.h", headers.rules_header(calls))
    write(output / "generated/mpi/names.h", headers.names_header(handles, constants))
    for abi in table.ABIS:
        folder = output / "generated" / abi
        write(folder / "abi_values.h", headers.values_header(abi, handles, constants))
        write(folder / "taps.c", taps.taps([call for call in calls if call.is_in(abi)]))
        for by in {call.by for call in calls}:
            chosen = [call for call in calls if call.by == by and call.is_in(abi)]
            write(folder / (f"{by}_entries.h" if by else "entries.c"), entries.entry_points(chosen))


if __name__ == "__main__":
    generate(Path(__file__).parent / "mpi", Path(sys.argv[1]))
