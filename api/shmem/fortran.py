"""Writes shmem.fh and Fortran's entry points, which reach the rules just as C's do.

Usage, from the folder api/: python3 -m shmem.fortran OUTPUT_FOLDER"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from files import logical_lines, write

from .elements import ELEMENTS as C_ELEMENTS
from .elements import Element
from .entries import forwarding
from .headers import generic_name
from .table import FLAGS, Call, Row, calls_of, parse_row, read_chapter, with_type

# These are only ever copied, so their size is all there is to them. In a suffix, 4 and 8 count bytes.
COPIED = {"character": 1, "integer": 4, "logical": 4, "real": 4, "double": 8, "complex": 8}
SUFFIXES = {"mem": 1, "4": 4, "8": 8, "32": 4, "64": 8, "128": 16}
LIKE_C = {
    "int4": "int32",
    "int8": "int64",
    "real4": "float",
    "real8": "double",
    "comp4": "complexf",
    "comp8": "complexd",
}
ELEMENTS = {
    **{name: Element(prefix=name + "_", size=str(size)) for name, size in COPIED.items()},
    **{name: Element(suffix=name, size=str(size)) for name, size in SUFFIXES.items()},
    **{name: replace(C_ELEMENTS[like], prefix=name + "_") for name, like in LIKE_C.items()},
    "real16": Element(prefix="real16_", size="16", code="REDUCE_QUAD"),
    "default": replace(C_ELEMENTS["int32"], prefix=""),
    "word": Element(size="8"),
}
CONSTANT = re.compile(r"SHMEM_(\w+_VERSION|MAX_NAME_LEN|VENDOR_STRING|CMP_\w+|SYNC_VALUE|\w+_SIZE)")


def read_names(path: Path, c_rows: list[Row]) -> tuple[list[str], list[Call]]:
    """The headers that the table asks for, and its calls."""
    by_name = {row.name: row for row in c_rows if "shmem_team_t team" not in row.parameters}
    headers: list[str] = []
    calls: list[Call] = []
    words: list[str] = []
    for line in logical_lines(path):
        if line.startswith("include "):
            headers += line.split()[1:]
        elif line.startswith("["):
            words = line.strip("[]").split()
        elif "(" in line:
            calls += [call for row in parse_row(line, words) for call in calls_of(row)]
        else:
            elements = [ELEMENTS[word] for word in words if word not in FLAGS] or [Element()]
            calls += [Call(by_name[name], element, False) for name in line.split() for element in elements]
    return headers, calls


def by_reference(call: Call) -> tuple[list[str], list[str]]:
    """The parameters as Fortran passes them, and the statements that give the rule C's values."""
    parameters, hidden, statements = [], [], []
    for parameter, name in zip(call.parameters, call.parameter_names):
        if "*" in parameter:
            parameters.append(parameter)
            hidden += [f"size_t {name}_length"] * parameter.startswith("char ")
            continue
        parameters.append(f"const {'T' if parameter.startswith('T ') else 'int'} *{name}_at")
        value = f"*{name}_at"
        if parameter.startswith("size_t "):
            value = f'shmem_fortran_count("{call.name}", "{name}", {value})'
        statements.append(f"__attribute__((unused)) {parameter} = {value};")
    return parameters + hidden, statements


def alias(name: str, body: str, attributes: str) -> str:
    """Only the assembler sees the bare name, which in capitals may also be that of a constant."""
    return f'__typeof__({body}) as_{name} __asm__("{name}") __attribute__(({attributes}alias("{body}")));'


def entry_point(call: Call, c_names: set[str]) -> Iterator[str]:
    parameters, statements = by_reference(call)
    statements.append(forwarding(call, f'"{call.name}"', call.element.spelling))
    body = f"p{call.name}_"
    definition = f"{call.row.returns}{body}({', '.join(parameters) or 'void'}) {{ {' '.join(statements)} }}"
    yield with_type(definition, call.element.spelling)

    manglings = [call.name.upper(), call.name + "_", call.name + "__"]
    if call.name not in c_names:
        manglings.append(call.name)
    for name in manglings:
        twin = ("P" if name.isupper() else "p") + name
        yield alias(name, body, "weak, ")
        if twin != body:
            yield alias(twin, body, "")


def constants(c_header: str) -> Iterator[str]:
    for name, value in re.findall(r"^#define (\w+) (.+)", c_header, re.MULTILINE):
        if CONSTANT.fullmatch(name):
            kind = "CHARACTER(LEN=SHMEM_MAX_NAME_LEN)" if value.startswith('"') else "INTEGER"
            yield f"      {kind} {name}"
            yield f"      PARAMETER ({name} = {value.removesuffix('L')})"


def generate(source: Path, output: Path) -> None:
    template = (source / "shmem.fh.in").read_text().rstrip()
    header = template.replace("@CONSTANTS@", "\n".join(constants((source / "shmem.h.in").read_text())))
    for folder in ("include", "include/mpp"):  # copies, since INCLUDE does not search beside the includer
        write(output / folder / "shmem.fh", [header])
        write(output / folder / "shmemx.fh", ["! Tutti has no extensions to OpenSHMEM's Fortran API."])

    chapters = [read_chapter(path) for path in sorted(source.glob("*.calls"))]
    rows = [row for chapter in chapters for row in chapter.rows]
    c_names = {call.name for row in rows for call in calls_of(row)} | {generic_name(row) for row in rows}
    headers, calls = read_names(source / "fortran.names", rows)
    headers += [name for chapter in chapters for name in chapter.headers]
    lines = ["/* Generated from fortran.names. */", *(f'#include "shmem/{name}"' for name in headers)]
    lines += [line for call in calls for line in entry_point(call, c_names)]
    write(output / "generated/shmem_fortran_entries.c", lines)


if __name__ == "__main__":
    generate(Path(__file__).parent, Path(sys.argv[1]))
