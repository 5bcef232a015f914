"""The profile of known programs: their counts, bytes and traffic, and never their times."""

import json
import os
import re
import shutil
import unittest
from collections import Counter, defaultdict
from decimal import Decimal

from cluster import ClusterTest, SlurmPmi2
from support import BUILD, MPIEXEC, PATIENCE, LauncherTest

BIN = BUILD / "tests/bin"
KNOWN = BIN / "profile_known"
IS_SANITIZED = os.environ.get("SANITIZE") == "1"
SHMEM_MATRIX = [[128, 88, 141], [8, 0, 0], [148, 0, 128]]
BYTES = r"-|[\d.]+ \w*B"
UNITS = {"B": 1, "KiB": 1 << 10, "MiB": 1 << 20}


def to_bytes(text):
    return 0 if text == "-" else round(float(text.split()[0]) * UNITS[text.split()[1]])


def ring_matrix(ranks, rounds=3):
    return [[rounds * (a + 1) * (b == (a + 1) % ranks) for b in range(ranks)] for a in range(ranks)]


class Report:
    def __init__(self, text):
        self.text = text
        assert text.startswith("tutti: profile of ") and text.count("tutti: ") == 1, text

    def section(self, title):
        return next(part for part in self.text.split("\n\n") if part.startswith(title)).splitlines()

    def tallies(self, title, pattern):
        rows = (re.match(rf" *[\d.]+% +(\d+) +({BYTES}) {pattern}", line) for line in self.section(title)[2:])
        return {row[3]: (int(row[1]), to_bytes(row[2])) for row in rows}

    def calls(self):
        return self.tallies("By call", r".*  (\S.*)")

    def comms(self):
        return self.tallies("By communicator", r" *\S+ \w*s +(?:\d+  )?(.*)")

    def ranks(self):
        """What each sent and received."""
        rows = (re.search(rf"[#.█·]{{10}} +({BYTES}) +({BYTES})", line) for line in self.section("By rank"))
        return [(to_bytes(row[1]), to_bytes(row[2])) for row in rows if row]

    def sizes(self, column):
        start = 11 + 12 * ["messages", "one-sided", "collectives", "files"].index(column)
        cells = {to_bytes(line[:10]): line[start : start + 11].strip() for line in self.section("Sizes")[2:]}
        return {size: int(count) for size, count in cells.items() if count}

    def matrix(self):
        return [list(map(to_bytes, re.findall(BYTES, line[1:]))) for line in self.section("Traffic")[2:]]


class ProfileTest(LauncherTest):
    def profile(self, ranks, *words, flags=("--profile",), locale="C", **options):
        options["variables"] = {"LC_ALL": locale, **options.get("variables", {})}
        self.result = self.mpiexec("-n", ranks, *flags, *words, encoding="utf-8", **options)
        return Report(self.result.stderr)

    def trace(self, ranks, *words, **options):
        self.report = self.profile(ranks, *words, flags=("--trace", "trace.json"), **options)
        return self.read_trace()

    def read_trace(self, name="trace.json"):
        """The slices, once the file has been held to the format: above all, those of a thread must nest."""
        self.events = json.loads((self.folder / name).read_text("utf-8"), parse_float=Decimal)["traceEvents"]
        slices = [event for event in self.events if event["ph"] == "X"]
        open_until = defaultdict(list)
        for event in sorted(slices, key=lambda event: (event["ts"], -event["dur"])):
            self.assertTrue(event["ts"] >= 0 and event["dur"] >= 0 and event["pid"] > 0, event)
            ends = open_until[event["tid"]]
            while ends and ends[-1] <= event["ts"]:
                ends.pop()
            ends.append(event["ts"] + event["dur"])
            self.assertEqual(ends[-1], min(ends), event)
        self.assertEqual(len(open_until), len({(event["pid"], event["tid"]) for event in slices}))
        return slices

    def assert_calls(self, report, **expected):
        calls = report.calls()
        self.assertEqual({name: calls.get(name) for name in expected}, expected, report.text)

    def built(self, path):
        if not path.exists():
            self.skipTest(f"{path.name} is not built")
        return path


class Counts(ProfileTest):
    def in_each_abi(self, case):
        for program in filter(os.path.exists, (KNOWN, f"{KNOWN}_mpich", f"{KNOWN}_openmpi")):
            yield self.profile(3, program, case)

    def test_sends(self):
        for report in self.in_each_abi("sends"):
            self.assert_calls(
                report,
                MPI_Send=(9, 3 * 24),
                MPI_Recv=(9, 0),
                MPI_Issend=(3, 3 * 5),
                MPI_Sendrecv_replace=(3, 3 * 7),
                MPI_Send_init=(3, 0),
                MPI_Startall=(9, 9 * 12),
                MPI_Ssend=(9, 0),
                MPI_Alltoallv=(3, 0),
                MPI_Finalize=(3, 0),
            )
            self.assertEqual(report.sizes("messages"), {0: 3, 8: 6, 16: 9, 32: 3})
            self.assertEqual(report.matrix(), [[0, 72, 0], [0, 0, 72], [72, 0, 0]])

    def test_collectives(self):
        for report in self.in_each_abi("collectives"):
            self.assert_calls(
                report,
                MPI_Bcast=(3, 11),
                MPI_Reduce=(3, 3 * 8),
                MPI_Allreduce=(3, 3 * 12),
                MPI_Reduce_scatter=(3, 3 * 24),
                MPI_Allgatherv=(3, 6),
                MPI_Gather=(3, 300),
                MPI_Scatterv=(3, 24),
                MPI_Alltoallw=(3, 3 * 17),
                MPI_Ineighbor_allgather=(3, 4 * 20),
            )
            self.assertEqual(report.matrix(), [[1, 124, 12], [25, 112, 44], [1, 124, 12]])

    def test_windows_and_files(self):
        for report in self.in_each_abi("accesses"):
            self.assert_calls(report, MPI_Put=(1, 100), MPI_Get=(1, 200), MPI_File_write_at_all=(3, 900))
            self.assertEqual(report.sizes("one-sided"), {8: 1, 16: 1, 32: 1, 128: 1, 256: 1})
            self.assertEqual(report.sizes("files"), {512: 3})
            self.assertEqual(report.matrix(), [[0, 116, 8], [24, 0, 0], [208, 0, 0]])
            self.assertEqual(report.ranks(), [(124, 232), (24, 116), (208, 8)])

    def test_partitions_and_persistent_collectives(self):
        report = self.profile(2, KNOWN, "newer")
        self.assert_calls(report, MPI_Start=(12, 4 * 46), MPI_Alltoall_init_c=(2, 0))
        self.assertEqual(report.matrix(), [[6, 86], [86, 6]])

    def test_traffic_is_what_receivers_got(self):
        for seed, ranks in enumerate((1, 2, 3, 5, 8)):
            report = self.profile(ranks, KNOWN, "shuffled", seed)
            expected = [[0] * ranks for _ in range(ranks)]
            for line in self.result.stdout.splitlines():
                sender, receiver, length = map(int, line.split())
                expected[sender][receiver] += length
            self.assertEqual(report.matrix(), expected)

    def test_pause(self):
        self.assert_calls(self.profile(2, KNOWN, "paused"), MPI_Sendrecv=(12, 18), MPI_Barrier=None)

    def test_sessions_that_differ_between_ranks(self):
        report = self.profile(3, KNOWN, "sessions")
        self.assert_calls(report, MPI_Session_init=(6, 0), MPI_Session_finalize=(6, 0), MPI_Gather=(3, 27))


NAMES = {
    'say "a\\b" %s%n': 'say "a\\b" %s%n',
    "\x1b[2J\a\r\n\x7f": r"\x1b[2J\x07\x0d\x0a\x7f",
    "Größe 網 🎻": "Größe 網 🎻",
    "\x9b\u202e": r"\xc2\x9b\xe2\x80\xae",
    os.fsdecode(
        b"\xff\xc0\x80\xed\xa0\x80\xf4\x90\x80\x80\xe2\x82"
    ): r"\xff\xc0\x80\xed\xa0\x80\xf4\x90\x80\x80\xe2\x82",
    "\x01" * 127: r"\x01" * 127,
}


class Page(ProfileTest):
    def test_off(self):
        self.assertEqual(self.lines("-n", 2, KNOWN, "ring", variables={"TUTTI_PROFILE": "off"}), [])
        for setting, is_loaded in (("", False), ("on", True)):
            loads = self.command(
                KNOWN, "ring", variables={"TUTTI_PROFILE": setting, "LD_DEBUG": "files"}
            ).stderr
            self.assertEqual("/tutti/tap/" in loads, is_loaded)

    def test_without_a_launcher(self):
        result = self.command(KNOWN, "ring", variables={"TUTTI_PROFILE": "Yes"})
        self.assertEqual(Report(result.stderr).matrix(), [[3]])

    def test_many_ranks_fit_a_terminal(self):
        ranks, side = (40, 20) if IS_SANITIZED else (256, 32)
        report = self.profile(ranks, KNOWN, "ring")
        self.assertTrue(report.text.isascii() and "\x1b" not in report.text)
        self.assertLessEqual(max(map(len, report.text.splitlines())), 80)
        self.assertEqual(report.calls()["MPI_Sendrecv"][0], 3 * ranks)
        rows = report.section("Traffic")[2 : 2 + side]
        drawn = [{i for i in range(side) if row[7 + 2 * i : 9 + 2 * i] != " ."} for row in rows]
        self.assertEqual(drawn, [{i, (i + 1) % side} for i in range(side)])
        self.assertRegex(report.text, f"Heaviest: +{3 * ranks} B from rank {ranks - 1} to 0\n")
        self.assertIn(f"... {ranks - 8} more", report.text)

    def test_shades(self):
        lines = self.profile(9, KNOWN, "ring", locale="C.UTF-8").section("Traffic")
        shades = [line[7 + 2 * ((i + 1) % 9)] for i, line in enumerate(lines[2:11])]
        self.assertEqual("".join(shades), "▓▓███████")
        self.assertEqual(lines[11], " Up to ▒▒ 1 B  ▓▓ 6 B  ██ 27 B")

    def test_names_stay_text(self):
        program = self.folder / 'a"\x1b[0m'
        program.symlink_to(KNOWN)
        slices = self.trace(2, program, "named", *NAMES, locale="C.UTF-8")
        self.assertEqual(self.report.comms().keys(), {*NAMES.values(), "MPI_COMM_WORLD", "(no name)"})
        self.assertIn('profile of a"\\x1b[0m: 2 ranks', self.report.text)
        barriers = [event["args"]["comm"] for event in slices if event["name"] == "MPI_Barrier"]
        self.assertEqual(barriers, 2 * list(NAMES.values()))
        self.assertRegex(self.events[0]["args"]["name"], r'^rank 0: a"\\x1b\[0m on ')

        report = self.profile(1, program, "named", *NAMES)
        self.assertTrue(report.text.replace("\n", "").isprintable() and report.text.isascii())
        self.assertIn(r"Gr\xc3\xb6\xc3\x9fe", report.text)

    def test_too_many_names(self):
        comms = self.profile(2, KNOWN, "named", *range(100)).comms()
        self.assertIn("others; only the first 64 are told apart", comms)
        self.assertEqual(sum(calls for calls, _ in comms.values()), 2 * (2 + 3 * 100))

    def test_some_programs_only(self):
        words = ["-n", 1, KNOWN, "ring", ":", "-n", 1, "-x", "TUTTI_PROFILE=on", KNOWN, "ring"]
        self.assertRegex(self.mpiexec(*words, status=1).stderr, "TUTTI_PROFILE.* must be the same")

    def test_failure_ends_the_job_as_ever(self):
        result = self.mpiexec("-n", 2, "--profile", KNOWN, "fails", status=None)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("MPI_Send: dest = 2", result.stderr)

    def test_deadlock_names_the_call(self):
        self.assertIn(
            " in MPI_Recv for ", self.mpiexec("-n", 2, "--profile", KNOWN, "receive", status=1).stderr
        )

    def test_deadlock_with_ranks_that_wait_for_the_report(self):
        result = self.mpiexec("-n", 3, "--profile", KNOWN, "sessions", "waits", status=1)
        self.assertRegex(result.stderr, r"tutti: deadlock(.|\n)* rank 1: waiting .* in MPI_Recv for ")

    def test_ways_out_after_the_last_session(self):
        ways = {"_exit": "", "_Exit": "", "quick_exit": "", "execvp": "after\n", "execle": "after own\n"}
        for way, output in ways.items():
            self.assert_calls(self.profile(3, KNOWN, "sessions", way), MPI_Session_finalize=(6, 0))
            self.assertEqual(self.result.stdout, output)

    def test_childs_exit_is_not_the_ranks(self):
        self.assert_calls(self.profile(3, KNOWN, "sessions", "_exit", "child"), MPI_Session_finalize=(6, 0))

    def test_exit_within_a_session_ends_the_job_as_ever(self):
        result = self.mpiexec("-n", 3, "--profile", KNOWN, "sessions", "_exit", "within", status=1)
        self.assertRegex(result.stderr, "rank 1 .* exited with status 0 without calling MPI_Finalize")


class Timeline(ProfileTest):
    def test_calls(self):
        slices = self.trace(3, KNOWN, "ring")
        for rank in range(3):
            own = sorted(
                (event for event in slices if event["pid"] == rank + 1), key=lambda event: event["ts"]
            )
            names = ["Init_thread", "Comm_rank", "Comm_size", *3 * ["Sendrecv"], "Finalize"]
            self.assertEqual([event["name"] for event in own], ["MPI_" + name for name in names])
            expected = {"calls": 1, "bytes": rank + 1, "peer": (rank + 1) % 3, "comm": "MPI_COMM_WORLD"}
            self.assertEqual(own[3]["args"], expected)
        self.assertIn("has 21 events: trace.json\n", self.report.text)

    def test_threads(self):
        slices = self.trace(2, KNOWN, "threads")
        by_thread = Counter(event["tid"] for event in slices if event["name"] == "MPI_Sendrecv")
        self.assertEqual(list(by_thread.values()), 8 * [50])
        self.assertEqual(self.report.matrix(), [[0, 200], [200, 0]])

    def test_calls_from_a_callback_of_finalize(self):
        *_, inner, outer = self.trace(2, KNOWN, "in_finalize")
        self.assertEqual((inner["name"], outer["name"]), ("MPI_Sendrecv", "MPI_Finalize"))
        self.assertLessEqual(outer["ts"], inner["ts"])
        self.assertEqual(self.report.matrix(), ring_matrix(2))

    def test_polls_share_slices(self):
        polls = [
            event["args"]["calls"] for event in self.trace(1, KNOWN, "polls") if "probe" in event["name"]
        ]
        self.assertEqual(sum(polls), 5000)
        self.assertLess(len(polls), 5000)

    def test_limit(self):
        self.assertEqual(len(self.trace(2, KNOWN, "ring", variables={"TUTTI_TRACE_EVENTS": "10"})), 10)
        self.assertEqual(
            [event["args"] for event in self.events if event["ph"] == "I"], 2 * [{"calls left out": 2}]
        )
        self.assertIn("lacks 4 later calls. Raise TUTTI_TRACE_EVENTS from 10.", self.report.text)
        self.assert_calls(self.report, MPI_Sendrecv=(6, 9))

    def test_bad_file_is_refused_at_the_start(self):
        result = self.mpiexec("--trace", "no/trace.json", "-n", 1, KNOWN, "shuffled", 1, status=1)
        self.assertIn("cannot write the timeline to no/trace.json: No such file", result.stderr)
        self.assertEqual(result.stdout, "")

    def test_full_disk(self):
        report = self.profile(2, KNOWN, "ring", flags=("--trace", "/dev/full"))
        self.assertIn("could not be written to /dev/full: No space", report.text)

    def test_spawned_job_has_its_own(self):
        result = self.mpiexec("--trace", "trace.json", "-n", 1, KNOWN, "spawn")
        self.assertEqual(result.stderr.count("tutti: profile of"), 2)
        self.assertIn("With other jobs: 77 B", result.stderr)
        (childs,) = self.folder.glob("trace.json.*")
        self.assertIn("MPI_Send", [event["name"] for event in self.read_trace()])
        self.assertIn("MPI_Recv", [event["name"] for event in self.read_trace(childs.name)])


class Programs(ProfileTest):
    def test_openshmem(self):
        for ending in ("explicitly", "implicitly", "with-mpi"):
            report = self.profile(3, f"{KNOWN}_shmem", ending)
            self.assert_calls(
                report,
                shmem_long_put=(1, 80),
                shmem_ctx_putmem=(1, 5),
                shmem_iget32=(1, 12),
                shmem_long_broadcast=(3, 32),
                shmem_long_sum_reduce=(3, 48),
                shmem_alltoall64=(2, 512),
                MPI_Barrier=(3, 0) if ending == "with-mpi" else None,
            )
            self.assertEqual(report.matrix(), SHMEM_MATRIX)

    def test_fortran(self):
        report = self.profile(2, self.built(BUILD / "tests/profile/profile_fortran.x"))
        self.assert_calls(report, MPI_Send=(1, 16), shmem_integer_put=(1, 12), MPI_Type_commit=None)
        self.assertEqual(report.matrix(), [[0, 16], [12, 0]])

    def test_tool_in_the_program(self):
        report = self.profile(2, self.built(BIN / "abi_standard_profiled"))
        self.assert_calls(report, MPI_Send=(2, 0), MPI_Barrier=(2, 0), MPI_Bcast=(2, 4))

    @unittest.skipIf(IS_SANITIZED, "the sanitizer must be loaded first")
    def test_preloaded_tool(self):
        report = self.profile(2, "-x", f"LD_PRELOAD={BIN}/libprofile_tool.so", KNOWN, "ring")
        self.assertEqual(self.result.stdout, 6 * "seen\n")
        self.assertEqual(report.matrix(), ring_matrix(2, rounds=6))

    @unittest.skipIf(IS_SANITIZED, "the sanitizer must be loaded first")
    def test_mpi4py(self):
        python = "/usr/bin/python3"
        if not shutil.which(python) or self.command(python, "-c", "import mpi4py", status=None).returncode:
            self.skipTest("mpi4py is not installed")
        script = "from mpi4py.MPI import COMM_WORLD as c; c.Sendrecv_replace(bytearray(9), 1 - c.rank)"
        report = self.profile(2, python, "-c", script)
        self.assertEqual(report.matrix(), [[0, 9], [9, 0]])


class Hosts(ProfileTest, ClusterTest):
    def test_flag(self):
        words = ("--trace", "trace.json", "--host", "host1,host2,host3,host1,host2", "-n", 5, KNOWN, "ring")
        report = Report(self.on_hosts(MPIEXEC, *words, hosts=3).stderr)
        self.assertIn("5 ranks on 3 hosts", report.text)
        self.assertEqual(report.matrix(), ring_matrix(5))
        self.assertEqual(len(self.read_trace()), 5 * 7)
        names = [event["args"]["name"] for event in self.events if event["name"] == "process_name"]
        self.assertEqual([name[-1] for name in names], list("12312"))

    def test_clocks_that_differ(self):
        ahead = ("unshare", "--user", "--map-root-user", "--time", "--monotonic", 10**6, "--fork")
        if self.command(*ahead, "true", status=None).returncode:
            self.skipTest("there are no time namespaces")
        second = ("--host", "host2", "-n", 2, "unshare", *ahead[3:], KNOWN, "ring")
        self.on_hosts(
            MPIEXEC, "--trace", "trace.json", "--host", "host1", "-n", 1, KNOWN, "ring", ":", *second
        )
        self.assertLess(max(event["ts"] for event in self.read_trace()), PATIENCE * 10**6)

    def test_setting_under_another_launcher(self):
        result = self.on_hosts(*self.direct, KNOWN, "sessions", variables={"TUTTI_PROFILE": "on"})
        self.assertEqual(Report(result.stderr).matrix(), 4 * [[9, 0, 0, 0]])

    def test_exit_after_the_last_session(self):
        """Under Slurm, since Hydra may take any _exit for a failure."""
        if not shutil.which("srun"):
            self.skipTest("srun is not installed")
        words = (*SlurmPmi2.cluster, *SlurmPmi2.direct, KNOWN, "sessions", "_exit")
        result = self.on_hosts(*words, variables={"TUTTI_PROFILE": "on"})
        self.assertEqual(Report(result.stderr).matrix(), 4 * [[9, 0, 0, 0]])

    def test_setting_that_a_host_lacks(self):
        script = '[ "$(hostname)" = host1 ] && export TUTTI_PROFILE=on; exec "$0" ring'
        result = self.on_hosts(*self.direct, "sh", "-c", script, KNOWN, status=None)
        self.assertIn("TUTTI_PROFILE", result.stderr)

    def test_openshmem_that_ends_with_the_program(self):
        words = ("--profile", "--host", "host1,host2,host2", "-n", 3, f"{KNOWN}_shmem", "implicitly")
        self.assertEqual(Report(self.on_hosts(MPIEXEC, *words).stderr).matrix(), SHMEM_MATRIX)
