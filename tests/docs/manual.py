"""Reads the manual's pages, and runs their commands as a reader would."""

import os
import re
import shutil
from pathlib import Path

from support import BUILD, SKIPPED, LauncherTest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


def section(text, title):
    return re.search(rf"^## {title}$(.*?)(?=^## |\Z)", text, re.MULTILINE | re.DOTALL)[1]


def blocks(text, *languages):
    return [body for language, body in BLOCK.findall(text) if language in languages]


def tables(text):
    """Each is a list of rows of cells, without its head."""
    found = re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE)
    return [[re.split(r"(?<!\\)\|", row)[1:-1] for row in table.splitlines()[2:]] for table in found]


def code_in(text):
    return re.findall(r"`([^`\n]+)`", text)


def commands(text):
    """Pairs of a command and the lines that it is said to print."""
    found = []
    for language, body in BLOCK.findall(text):
        if language == "sh" and not body.startswith("#!"):
            found += [(line, []) for line in body.splitlines()]
        elif language == "console":
            runs = [run.splitlines() for run in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]]
            found += [(command, output) for command, *output in runs]
    return found


class ReaderTest(LauncherTest):
    """The folder is like a checkout that has been built, with the reader's own programs in it."""

    def setUp(self):
        super().setUp()
        for name in "examples", "scripts", "tests":
            (self.folder / name).symlink_to(ROOT / name)
        (self.folder / "build").symlink_to(BUILD)
        shutil.copy(ROOT / "tests/docs/solver.c", self.folder)
        self.put_stand_ins()
        self.environment["PATH"] = f"{BUILD}/bin:{os.environ['PATH']}"

    def put_stand_ins(self):
        for name in "solver", "master", "worker", "poisson":
            shutil.copy(BUILD / "tests/bin/docs_solver", self.folder / name)

    def follow(self, command, output, before=()):
        result = self.command(*before, "bash", "-o", "pipefail", "-ec", command, status=None)
        said = result.stdout + result.stderr
        if result.returncode == SKIPPED:
            self.skipTest(said)
        self.assertEqual(result.returncode, 0, f"{command}\n{said}")
        for line in output:
            self.assertIn(line, said.splitlines(), command)
