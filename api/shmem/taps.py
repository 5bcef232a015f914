"""Writes the taps of C's and Fortran's entry points, which only describe their calls. See src/shmem/tap.h.

Usage, from the folder api/: python3 -m shmem.taps OUTPUT_FOLDER"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from files import write

from .entries import substitutions
from .fortran import by_reference, read_names
from .table import Call, calls_of, read_chapter, with_type

# By the rule that the call reaches and, where that is not enough, the rule's arguments.
DEEDS = {
    "GET": r"(g|get|get_strided|atomic_fetch)\(|atomic_start\(ctx, RMA_FETCH",
    "PUT": r"(p|put|put_signal|put_strided|signal|atomic_set|atomic_op)\(",
    "UPDATE": r"atomic_",
    "BROADCAST": r"(set_)?broadcast",
    "ALLTOALL": r"(set_)?alltoall",
    "CONTRIBUTE": r"(set_)?(f?collect|reduce)|sum_",
}
ROLES = {
    "OPENS": r"(init|init_thread|start_pes)\(",
    "CLOSES": r"finalize",
    "POLLS": r"test|signal_fetch|watch_\w+\(WATCH_ONCE",
}


def classify(call: Call, classes: dict[str, str]) -> str:
    use = f"{call.row.rule}({call.row.arguments})"
    return next((name for name, pattern in classes.items() if re.match(pattern, use)), "")


def fields(call: Call) -> Iterator[str]:
    yield ".profile.call = &call"
    names = call.parameter_names
    if call.row.name == "pcontrol":
        yield ".deed = DEED_CONTROL, .level = level"
    if not (deed := classify(call, DEEDS)):
        return
    words = substitutions(call, "")
    counts = [name for name in ("nelems", "nreduce", "bsize", "nblocks") if name in names]
    yield f".deed = DEED_{deed}, .bytes = {' * '.join([call.element.size or 'sizeof signal', *counts])}"
    yield from (f".pe = {name}" for name in ("pe", "PE_root") if name in names)
    if "pe" in names:
        yield f".ctx = {words['ctx']}"
    else:
        yield ".team = team" if "team" in names else f".set = {words['ACTIVE_SET']}"


def tap(call: Call, symbol: str, parameters: list[str], statements: list[str]) -> Iterator[str]:
    arguments = ", ".join(re.split(r"[ *]", parameter)[-1] for parameter in parameters if parameter != "...")
    keep, give = ("", "") if call.row.returns == "void " else ("__auto_type result = ", " return result;")
    head = f"TAP {call.row.returns}{symbol}({', '.join(parameters) or 'void'})"
    role = classify(call, ROLES) or "PLAIN"
    lines = (
        f"{head}; static __typeof__({symbol}) *original_{symbol};",
        f"{head} {{ {' '.join(statements)}",
        f'    static struct profile_call call = {{"{call.name}", PROFILE_{role}, 0}};',
        f"    struct shmem_visit visit = {{{', '.join(fields(call))}}};",
        f"    tutti_shmem_tap_before(&visit); {keep}original_{symbol}({arguments});",
        f"    tutti_shmem_tap_after(&visit);{give} }}",
    )
    return (with_type(line, call.element.spelling) for line in lines)


def taps(source: Path) -> Iterator[str]:
    rows = [row for path in sorted(source.glob("*.calls")) for row in read_chapter(path).rows]
    entries: dict[str, tuple[Call, list[str], list[str]]] = {
        call.name: (call, call.parameters, []) for row in rows for call in calls_of(row)
    }
    for call in read_names(source / "fortran.names", rows)[1]:
        entries[call.name + "_"] = (call, *by_reference(call))

    yield "/* Generated from OpenSHMEM's table. */"
    yield from (f'#include "{name}"' for name in ("diagnose/tap.h", "shmem/fortran/rules.h", "shmem/tap.h"))
    for symbol, (call, parameters, statements) in entries.items():
        yield from tap(call, symbol, parameters, statements)
    yield "const struct tap tutti_taps[] = {"
    yield from (f'    {{"p{symbol}", {symbol}, (void **)&original_{symbol}}},' for symbol in entries)
    yield "    {0},\n};"


if __name__ == "__main__":
    write(Path(sys.argv[1]) / "generated/shmem_taps.c", taps(Path(__file__).parent))
