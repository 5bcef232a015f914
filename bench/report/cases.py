"""The table of cases, bench/cases.csv, and the choice of rows from it."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

BENCH = Path(__file__).resolve().parents[1]
OTHER_FACES = ("shmem", "dat", "fortran", "python", "programs")  # parts with programs of their own
COPYING = ("", "/movsb", "/nt", "/wide")  # the ways of a bare ring
MOST_PEER_RANKS = 64

# A threshold is most likely at a power of two, or at the 40 bytes that fill a cache line with their header.
POWERS = [2**exponent for exponent in range(3, 23)]
SWEEP = sorted({40, 48, *POWERS, *(p + 8 for p in POWERS), *(p + p // 2 for p in POWERS[1:])})


class Floor(NamedTuple):
    loop: str  # as the program of bare loops takes it
    times: float  # how many of its operations make one of the case's


@dataclass(frozen=True)
class Case:
    part: str
    family: str
    name: str  # as the face's program takes it
    ranks: int
    cpus: int | None  # how many the job is confined to
    is_quick: bool
    floors: tuple[Floor, ...]  # of which the fastest counts
    target: str  # bench/README.md lists the kinds
    twins: tuple[str, ...]  # cases of the MPI program in C that this one is held against

    @property
    def face(self) -> str:
        return self.part if self.part in OTHER_FACES else "mpi"

    @property
    def hosts(self) -> int:
        return 2 if self.part == "hosts" else 1

    @property
    def jobs(self) -> int:
        """How many run at once."""
        return 2 if self.part == "sharing" else 1

    @property
    def title(self) -> str:
        """Tells it from the others of its part."""
        return self.name if self.ranks == 2 else f"{self.name}@{self.ranks}"

    @property
    def label(self) -> str:
        is_apart = self.part in (*OTHER_FACES, "sharing", "hosts", "sweep")
        return f"{self.part}:{self.title}" if is_apart else self.title

    @property
    def kernel(self) -> str:
        return self.name.split("/")[0]

    @property
    def size(self) -> float:
        word = self.name.split("/")[1]
        return float(word.replace("k", "e3").replace("M", "e6"))

    @property
    def threads(self) -> int:
        return int(self.size) if self.kernel.startswith("threads") else 1

    @property
    def is_whole_job(self) -> bool:
        return self.name == "job"

    @property
    def is_gauge(self) -> bool:
        """Whether its figure is no time."""
        return self.family in ("memory", "waiting")

    @property
    def has_peers(self) -> bool:
        """The others are judged by Tutti's figures alone, and some would take the peers minutes."""
        if self.ranks > (16 if self.is_gauge else MOST_PEER_RANKS):
            return False
        return self.part != "sweep" and (self.target != "flat" or self.threads > 1)

    def matches(self, pattern: str) -> bool:
        return any(fnmatchcase(name, pattern) for name in (self.label, self.family, self.part, self.face))


def read_floors(cell: str) -> Iterator[Floor]:
    """A word is [TIMES*]LOOP[/*], where the ending stands for each way of copying."""
    for times, loop, is_copy in re.findall(r"(?:([\d/]+)\*)?([^ *]+?)(/\*)?(?: |$)", cell):
        yield from (Floor(loop + way, float(Fraction(times or 1))) for way in (COPYING if is_copy else [""]))


def read_cases() -> list[Case]:
    with (BENCH / "cases.csv").open(encoding="utf-8", newline="") as table:
        return [
            Case(
                part=row["part"],
                family=row["family"],
                name=row["case"].replace("*", str(size)),
                ranks=int(row["ranks"]),
                cpus=int(row["cpus"]) if row["cpus"] else None,
                is_quick=bool(row["quick"]),
                floors=tuple(read_floors(row["floors"])),
                target=row["target"],
                twins=tuple(row["twins"].split()),
            )
            for row in csv.DictReader(table)
            for size in (SWEEP if "*" in row["case"] else [0])
        ]
