"""Reads OpenSHMEM's table. README.md describes its notation."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from files import logical_lines

from .elements import Element, elements_of

FLAGS = {"ctx", "generic", "inline", "bare", "noreturn"}
ACTIVE_SET = "int PE_start, int logPE_stride, int PE_size"

ROW = re.compile(
    r"(?P<returns>\w+ \*?)(?P<names>[\w|*]+)\((?P<parameters>[^)]*)\)"
    r"(?: -> (?P<rule>\w+)\((?P<arguments>.*)\))?(?: was (?P<old_name>\w+))?"
)


@dataclass(frozen=True)
class Row:
    """One operation, in all its types."""

    name: str
    returns: str
    parameters: tuple[str, ...]
    rule: str
    arguments: str
    flags: frozenset[str]
    elements: tuple[Element, ...]


@dataclass(frozen=True)
class Call:
    """One entry point."""

    row: Row
    element: Element
    has_context: bool

    @property
    def name(self) -> str:
        start = "" if "bare" in self.row.flags else "shmem_ctx_" if self.has_context else "shmem_"
        return start + self.element.prefix + self.row.name.replace("*", self.element.suffix)

    @property
    def parameters(self) -> list[str]:
        """With T for the element's type."""
        return ["shmem_ctx_t ctx"] * self.has_context + list(self.row.parameters)

    @property
    def parameter_names(self) -> list[str]:
        return [re.split(r"[ *]", parameter)[-1] for parameter in self.parameters if parameter != "..."]

    def declaration(self, name: str) -> str:
        text = f"{self.row.returns}{name}({', '.join(self.parameters) or 'void'})"
        return with_type(text, self.element.spelling)


@dataclass(frozen=True)
class Chapter:
    name: str
    headers: list[str]
    rows: list[Row]


def with_type(text: str, spelling: str) -> str:
    return re.sub(r"\bT\b", spelling, text)


def calls_of(row: Row) -> list[Call]:
    contexts = (False, True) if "ctx" in row.flags else (False,)
    return [Call(row, element, has_context) for has_context in contexts for element in row.elements]


def parse_row(line: str, words: list[str]) -> Iterator[Row]:
    match = ROW.fullmatch(line)
    if not match:
        raise ValueError(f"cannot read the row '{line}'")
    parameters = match["parameters"].replace("ACTIVE_SET", ACTIVE_SET)
    elements = [element for word in words if word not in FLAGS for element in elements_of(word)]
    for name in match["names"].split("|"):
        row = Row(
            name,
            match["returns"],
            tuple(filter(None, parameters.split(", "))),
            match["rule"] or "",
            match["arguments"] or "",
            frozenset(FLAGS.intersection(words)),
            tuple(elements or [Element()]),
        )
        yield row
        if match["old_name"]:
            yield replace(row, name=match["old_name"], flags=row.flags - {"ctx"})


def read_chapter(path: Path) -> Chapter:
    chapter = Chapter(path.stem, [], [])
    words: list[str] = []
    for line in logical_lines(path):
        if line.startswith("include "):
            chapter.headers.extend(line.split()[1:])
        elif line.startswith("["):
            words = line.strip("[]").split()
        else:
            chapter.rows.extend(parse_row(line, words))
    return chapter
