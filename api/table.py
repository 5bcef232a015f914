"""Reads the API table. README.md describes its notation."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from files import logical_lines

ABIS = ("standard", "mpich", "openmpi")
FLAGS = {"large", "x", "forms", "unlocked", "laned", "anytime", "foreign", "extension", "shortcut", "tool"}
OPTIONS = {"as", "by", "returns"}

ROW = re.compile(r"(?P<names>[\w|]+)\((?P<parameters>[^)]*)\)(?P<words>.*)")
PARAMETER = re.compile(
    r"(?:(?P<direction>out|inout) )?(?P<kind>\w+)(?P<mark>[?~+]?)"
    r"(?: (?P<name>\w+))?(?:\[(?P<length>[\w*]+)\])?"
)


@dataclass(frozen=True)
class Parameter:
    direction: str
    kind: str
    mark: str
    name: str
    length: str


@dataclass(frozen=True)
class Call:
    """One entry point."""

    name: str
    parameters: tuple[Parameter, ...]
    flags: frozenset[str]
    meaning: str  # the call whose rule or hand-written body it reaches
    by: str
    returns: str
    large: bool = False
    form: str = ""  # of a collective: blocking, nonblocking or persistent

    @property
    def symbol(self) -> str:
        return ("MPIX_" if "extension" in self.flags else "MPI_") + self.name

    def is_in(self, abi: str) -> bool:
        return abi != "standard" or "foreign" not in self.flags


@dataclass(frozen=True)
class Value:
    """A constant or a predefined handle, with its spelling in each ABI that has it."""

    name: str
    public: bool
    section: str
    size: str
    spellings: dict[str, str]


def parse_parameter(text: str) -> Parameter:
    match = PARAMETER.fullmatch(text.strip())
    if not match:
        raise ValueError(f"cannot read the parameter '{text.strip()}'")
    kind = match["kind"]
    return Parameter(
        match["direction"] or "in", kind, match["mark"], match["name"] or kind, match["length"] or ""
    )


def parse_row(line: str) -> Iterator[Call]:
    match = ROW.fullmatch(line)
    if not match:
        raise ValueError(f"cannot read the row '{line}'")
    words = dict(word.partition("=")[::2] for word in match["words"].split())
    if unknown := words.keys() - FLAGS - OPTIONS:
        raise ValueError(f"{match['names']} has the unknown word '{unknown.pop()}'")
    parameters = tuple(parse_parameter(text) for text in match["parameters"].split(",") if text)
    flags = frozenset(words.keys() & FLAGS)
    for name in match["names"].split("|"):
        yield Call(
            name, parameters, flags, words.get("as", name), words.get("by", ""), words.get("returns", "")
        )


def forms_of(row: Call) -> Iterator[Call]:
    if "forms" not in row.flags:
        yield row
        return
    info, request = parse_parameter("info?"), parse_parameter("out request")
    yield replace(row, form="blocking", flags=row.flags | {"laned"})
    yield replace(row, form="nonblocking", name="I" + row.name.lower(), parameters=(*row.parameters, request))
    persistent = replace(
        row, form="persistent", name=row.name + "_init", parameters=(*row.parameters, info, request)
    )
    yield persistent
    yield replace(persistent, flags=row.flags - {"large"} | {"foreign", "extension"})  # as Open MPI 4 has it


def widths_of(call: Call) -> Iterator[Call]:
    yield call
    for flag, suffix in (("large", "_c"), ("x", "_x")):
        if flag in call.flags:
            yield replace(call, name=call.name + suffix, large=True)


def read_calls(folder: Path) -> list[Call]:
    lines = [line for path in sorted(folder.glob("*.calls")) for line in logical_lines(path)]
    return [
        call
        for line in lines
        for row in parse_row(line)
        for form in forms_of(row)
        for call in widths_of(form)
    ]


def read_values(path: Path) -> list[Value]:
    values = []
    section = size = ""
    for line in logical_lines(path):
        if line.startswith("["):
            section, _, size = line.strip("[]").partition(" ")
            continue
        name, *columns = line.split()
        spellings = {abi: text for abi, text in zip((*ABIS, "openmpi_fortran"), columns) if text != "-"}
        values.append(Value(name.strip("()"), not name.startswith("("), section, size, spellings))
    return values
