"""Turns OpenSHMEM's table into C.

Usage, from the folder api/: python3 -m shmem.generate OUTPUT_FOLDER"""

from __future__ import annotations

import sys
from pathlib import Path

from files import write

from . import entries, headers, table


def generate(source: Path, output: Path) -> None:
    chapters = [table.read_chapter(path) for path in sorted(source.glob("*.calls"))]
    rows = [row for chapter in chapters for row in chapter.rows]
    parts = {
        "@PROTOTYPES@": headers.prototypes(rows, ""),
        "@PROFILING_PROTOTYPES@": headers.prototypes(rows, "p"),
        "@GENERIC_MACROS@": headers.generic_macros(rows),
        "@OVERLOADS@": headers.overloads(rows),
    }
    for name in ("shmem.h", "pshmem.h", "shmemx.h"):
        template = (source / f"{name}.in").read_text().splitlines()
        write(output / "include" / name, (line for text in template for line in parts.get(text, [text])))
        write(output / "include/mpp" / name, [f'#include "../{name}"'])
    for chapter in chapters:
        write(output / f"generated/shmem_entries/{chapter.name}.c", entries.entry_points(chapter))


if __name__ == "__main__":
    generate(Path(__file__).parent, Path(sys.argv[1]))
