"""Runs the commands that the manual shows."""

import re
import shutil
import subprocess

from manual import BUILD, PAGES, ROOT, ReaderTest, code_in, commands, page, section, tables

ELSEWHERE = {"install.md"}  # tests/install/ does what it shows
WORKED_EXAMPLE = section(page("contributing"), "Example: adding an algorithm")

INFO = subprocess.check_output([BUILD / "bin/tutti", "info"], text=True)
NEEDS = {
    r"mpifort|oshfort|\./heat|\./sieve": "gfortran was not found" not in INFO,
    r"dat_histogram": "libdapl-dev" not in INFO,
    r"mpicc\.openmpi": shutil.which("mpicc.openmpi"),
    r"host1|hostfile": "libucx-dev" not in INFO and shutil.which("mpiexec.hydra"),
    r"srun": "libucx-dev" not in INFO and "libpmix-dev" not in INFO,
}


def shown(path):
    """The page's commands that this build and machine have the parts for."""
    found = [] if path.name in ELSEWHERE else commands(path.read_text().replace(WORKED_EXAMPLE, ""))
    lacking = [pattern for pattern, is_there in NEEDS.items() if not is_there]
    return [pair for pair in found if not any(re.search(pattern, pair[0]) for pattern in lacking)]


def spans_hosts(command):
    return re.search(r"--host|srun", command)


class OneHost(ReaderTest):
    def test_commands(self):
        for path in PAGES:
            self.put_stand_ins()
            for command, output in shown(path):
                if not spans_hosts(command) and not re.match(r"c?make ", command):
                    with self.subTest(page=path.name, command=command):
                        self.follow(command, output)

    def test_make_targets(self):
        text = "".join(path.read_text() for path in PAGES)
        named = set(re.findall(r"(?:^|`)make ([a-z-]+)", text, re.MULTILINE))
        defined = set(re.findall(r"^([a-z-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE))
        self.assertEqual(named, defined - {"all"})


class Hosts(ReaderTest):
    def test_commands(self):
        self.write("hosts", "host1 slots=2\nhost2 slots=2\n")
        for command, output in [pair for path in PAGES for pair in shown(path) if spans_hosts(pair[0])]:
            before = [] if "with-hosts" in command else ["scripts/with-hosts", 2]
            if before and "srun" in command:
                before.append("tests/hosts/with-slurm")
            with self.subTest(command):
                self.follow(command, output, before)


class Flags(ReaderTest):
    """Nothing is launched, so the hosts' names are only words."""

    def setUp(self):
        super().setUp()
        self.write("hosts", "localhost\n")
        self.write("programs", "-n 2 ./solver\n")

    def check(self, rows, status):
        flags = [code for row in rows for cell in row for code in code_in(cell) if code.startswith("-")]
        self.assertTrue(flags)
        for flag in flags:
            program = [] if flag.endswith(" programs") else ["./solver"]
            with self.subTest(flag):
                variables = {"HWLOC_SYNTHETIC": "package:2 core:8 pu:1"}
                self.mpiexec("--do-not-launch", *flag.split(), *program, status=status, variables=variables)

    def test_those_of_other_launchers(self):
        taken, ignored, refused = tables(section(page("migrating"), "Flags"))
        self.check(taken, 0)
        self.check([row[:2] for row in ignored], 0)
        self.check([row[:2] for row in refused], 2)

    def test_the_launchers_page_has_each_flag_of_the_help(self):
        described = set(re.findall(r"`--?([\w-]+)", page("launcher")))
        for names in re.findall(r"^  (-.*)$", self.mpiexec("--help").stdout, re.MULTILINE):
            self.assertTrue(described & set(re.findall(r"(?:^| )--?([\w-]+)", names)), names)

    def test_ranks_land_on_the_hosts_shown(self):
        rows = tables(section(page("clusters"), "Hosts and ranks"))[0]
        for given, hosts in [row for row in rows if "--host" in row[0]]:
            words = code_in(given)[0].split()
            program = [] if "./worker" in words else ["./solver"]
            report = self.mpiexec("--do-not-launch", "--report-bindings", *words, *program)
            landed = re.findall(r"rank \d+.* on (?:host )?([abc])\b", report.stdout + report.stderr)
            self.assertEqual(landed, re.match(r"( [abc]\b)+", hosts)[0].split(), given)
