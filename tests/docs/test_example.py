"""Adds the algorithm of the page on contributing to a copy of the engine, and runs it as the page says."""

import json
import os
import re
import shlex
import shutil

from manual import BUILD, ROOT, ReaderTest, blocks, commands, page, section

TEXT = section(page("contributing"), "Example: adding an algorithm")
PROVIDER = "src/coll/p2p/provider.c"
NOT_NEEDED = shutil.ignore_patterns("libtutti.so*", "libshmem*", "*fort*", "mpich", "openmpi")


class Algorithm(ReaderTest):
    def compile(self, source):
        """With the engine's own flags, but the copy's headers first."""
        entries = json.loads((BUILD / "compile_commands.json").read_text())
        compiler, *flags = shlex.split(next(e["command"] for e in entries if e["file"].endswith(PROVIDER)))
        self.command(compiler, "-Isrc", *flags[: flags.index("-o")], "-c", source, "-o", f"{source}.o")
        return f"{source}.o"

    def test_the_steps(self):
        shutil.copytree(ROOT / "src/coll/p2p", self.folder / "src/coll/p2p")
        for part in "bin", "lib":
            shutil.copytree(BUILD / part, self.folder / part, symlinks=True, ignore=NOT_NEEDED)
        source = re.search(r"Write it\*\*, in `(.*?)`", TEXT)[1]
        self.write(source, blocks(TEXT, "c")[0])
        self.command("patch", "-p1", "--fuzz=0", input=blocks(TEXT, "diff")[0])

        rest = (BUILD / "tests/docs/objects.txt").read_text().splitlines()
        objects = [
            self.compile(source),
            self.compile(PROVIDER),
            *(o for o in rest if "p2p/provider.c" not in o),
        ]
        link = [
            f"-Wl,-Bsymbolic,--version-script={ROOT}/src/exports.map",
            *os.environ["PROGRAM_FLAGS"].split(),
        ]
        self.command(os.environ["COMPILER"], "-shared", *link, *objects, "-o", "lib/libtutti.so.0")

        self.environment["PATH"] = f"{self.folder}/bin:{os.environ['PATH']}"
        self.environment["LD_LIBRARY_PATH"] = str(self.folder / "lib")
        self.assertTrue(commands(TEXT))
        for command, output in commands(TEXT):
            self.follow(command, output)
