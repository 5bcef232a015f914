"""Each folder of src/ includes only from itself and from the rows below its own."""

import os
import re
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2] / "src"

ROWS = [
    {"base"},
    {"boot", "memory", "layout", "reduce"},
    {"transport"},
    {"message"},
    {"coll"},
    {"rma", "io", "diagnose"},
    {"mpi", "shmem", "dat"},
]
ROW_OF = {room: row for row, rooms in enumerate(ROWS) for room in rooms}
DOORS = {("memory", "boot"), ("io", "rma")}  # within a row
GENERATED = {"mpi.h": "mpi"}
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)[">]')


def included_room(source, file, bracket, name):
    """The room that the compiler would take the header from, or None for the system's."""
    if bracket == '"' and (file.parent / name).exists():
        return Path(os.path.relpath(file.parent / name, source)).parts[0]
    first = Path(os.path.normpath(name)).parts[0]
    return first if first in ROW_OF else GENERATED.get(name)


def may_include(room, other):
    return other in (None, room) or (room, other) in DOORS or ROW_OF.get(other, len(ROWS)) < ROW_OF[room]


def find_faults(source):
    for file in sorted(source.rglob("*")):
        if file.suffix not in (".c", ".h", ".def", ".inc"):
            continue
        path = file.relative_to(source)
        room = path.parts[0]
        if room not in ROW_OF:
            yield f"{path}: is in no known room"
            continue
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            include = INCLUDE.match(line)
            if include and not may_include(room, included_room(source, file, *include.groups())):
                yield f"{path}:{number}: {room}/ may not include {include[2]}"


class Rooms(unittest.TestCase):
    def test_the_source_keeps_the_rule(self):
        self.assertTrue((SOURCE / "base").is_dir())
        self.assertEqual("\n".join(find_faults(SOURCE)), "")

    def test_the_check_tells_right_from_wrong(self):
        for room, header, allowed in [
            ("coll", '"message/group.h"', True),
            ("coll", '"coll/task.h"', True),
            ("base", "<sys/mman.h>", True),
            ("memory", '"boot/boot.h"', True),
            ("boot", '"memory/heap.h"', False),
            ("layout", '"reduce/reduce.h"', False),
            ("message", "<coll/task.h>", False),
            ("message", '"../coll/task.h"', False),
            ("shmem", '"mpi/comm.h"', False),
            ("coll", "<mpi.h>", False),
            ("attic", "<stdio.h>", False),
        ]:
            with self.subTest(room=room, header=header), tempfile.TemporaryDirectory() as folder:
                for path, text in [("coll/task.h", ""), (f"{room}/file.c", f"#include {header}\n")]:
                    Path(folder, path).parent.mkdir(exist_ok=True)
                    Path(folder, path).write_text(text)
                self.assertEqual(len(list(find_faults(Path(folder)))), 0 if allowed else 1)
