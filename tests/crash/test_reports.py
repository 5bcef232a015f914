"""What a rank says when it fails, and that it then ends as it would have."""

import os
import resource
import shutil
import signal
import socket
from pathlib import Path

from crashes import HERE, PE, REPORT, VICTIM, CrashTest, at
from support import BUILD, MPIEXEC

MAIN = at("main", "main")
NULL = at("store", "store") + at("null", "null")
OFF = {"TUTTI_BACKTRACE": "off"}


def until(is_seen, attempt):
    """Ranks count as failing together for a moment only, which a busy machine may miss."""
    for _ in range(20):
        result = attempt()
        if is_seen(result):
            break
    return result


class Signals(CrashTest):
    def crash(self, *deeds, ranks=1, number=signal.SIGSEGV, **options):
        return self.mpiexec("-n", ranks, VICTIM, "none", *deeds, status=128 + number, **options)

    def test_rank_host_cause_and_lines(self):
        result = self.crash("nothing", "null", "nothing", ranks=3)
        ranks, host, cause, frames = self.report(result)
        self.assertEqual((ranks, host), ("1", socket.gethostname()))
        self.assertEqual(cause, "got SIGSEGV (Segmentation fault) at address 0x0")
        self.assertRegex(frames, f"^{NULL}{MAIN}$")
        self.assertIn("mpiexec: rank 1 ", result.stderr)

    def test_each_kind_without_a_launcher(self):
        for deed, number, frames in (
            ("quit", signal.SIGABRT, at("quit", "quit") + MAIN),
            ("divide", signal.SIGFPE, at("divide", "divide") + MAIN),
            ("truncated", signal.SIGBUS, at("truncated", "truncated") + MAIN),
            ("call_null", signal.SIGSEGV, at("call_null", "call_null") + MAIN),
            ("corrupt_heap", signal.SIGSEGV, "malloc(.*\n)+" + at("corrupt_heap", "corrupt_heap")),
            ("bad_buffer", signal.SIGSEGV, "  MPI_Allreduce.*\n" + at("bad_buffer", "bad_buffer")),
            ("threads", signal.SIGSEGV, NULL + at("null_in_thread", "thread")),
            ("exit_meanwhile", signal.SIGSEGV, NULL),
            ("no_files", signal.SIGSEGV, NULL),
        ):
            with self.subTest(deed):
                _, _, cause, found = self.report(self.command(VICTIM, "none", deed, status=-number))
                self.assertIn(number.name, cause)
                self.assertNotIn("overflow", cause)
                self.assertRegex(found, frames)

    def test_stack_overflow(self):
        _, _, cause, frames = self.report(self.crash("overflow", ranks=3))
        self.assertIn("stack overflow", cause)
        self.assertRegex(frames, at("overflow", "overflow") + "  and more\n$")
        self.assertLess(frames.count("\n"), 5)

    def test_ranks_that_fail_alike_are_told_once(self):
        def attempt():
            return self.report(self.crash("null", "null", "null", "nothing", "null", ranks=5))[0]

        self.assertEqual(until("0-2,4".__eq__, attempt), "0-2,4")

    def test_evenly_spaced_ranks_are_one_run(self):
        def attempt():
            return self.report(self.crash(*["null", "nothing"] * 3, "null", ranks=7))[0]

        self.assertEqual(until("0,2,...,6".__eq__, attempt), "0,2,...,6")

    def test_ranks_that_fail_differently_are_all_told(self):
        def attempt():
            reports = REPORT.findall(self.crash("null", "call_null", "null", ranks=3).stderr)
            return sorted(report[0] for report in reports)

        self.assertEqual(until(["0,2", "1"].__eq__, attempt), ["0,2", "1"])

    def test_openshmem(self):
        result = self.mpiexec("-n", 2, PE, "null", status=139)
        self.assertRegex(self.frames(result), at("main", "null", "pe.c"))

    def test_a_forked_child_is_no_rank(self):
        self.assertEqual(self.lines("-n", 2, VICTIM, "none", "forked"), [])

    def test_the_setting(self):
        self.assert_no_report(self.crash("null", ranks=2, variables=OFF))

    def test_a_file_under_the_segments_number_is_left_alone(self):
        own = self.write("own", "")
        os.truncate(own, 16 << 20)
        self.assertRegex(self.frames(self.command(VICTIM, "none", "reuse_files", status=-11)), NULL)
        self.assertEqual(own.read_bytes().strip(b"\0"), b"")

    def test_the_core_shows_the_fault(self):
        is_allowed = resource.getrlimit(resource.RLIMIT_CORE)[1] == resource.RLIM_INFINITY
        if (
            not (is_allowed and shutil.which("gdb"))
            or Path("/proc/sys/kernel/core_pattern").read_text() != "core\n"
        ):
            self.skipTest("needs gdb, and core dumps in the current folder")
        self.report(self.command("prlimit", "--core=unlimited", VICTIM, "none", "null", status=-11))
        (core,) = self.folder.glob("core*")
        gdb = ["gdb", "-nx", "-batch", "-readnever", "-ex", "bt 1", "-ex", "p $_siginfo.si_code"]
        seen = self.command(*gdb, VICTIM, core, variables={"DEBUGINFOD_URLS": ""}).stdout
        self.assertRegex(seen, r"#0 .* null \(\)(.*\n)+\$1 = 1\n")

    def test_without_symbols_no_server_is_asked(self):
        bare = self.folder / "bare"
        self.command("strip", "-g", "-o", bare, VICTIM)
        with socket.create_server(("127.0.0.1", 0)) as server:
            variables = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.getsockname()[1]}"}
            frames = self.frames(self.command(bare, "none", "null", status=-11, variables=variables))
            server.setblocking(False)
            self.assertRaises(BlockingIOError, server.accept)
        self.assertRegex(frames, r"^  null in \S*/bare\+0x\w+\n  main in .*\n  \(compile with -g")

        self.command("objcopy", "--only-keep-debug", VICTIM, "bare.debug")
        self.command("objcopy", "--add-gnu-debuglink=bare.debug", bare)
        self.assertRegex(self.frames(self.command(bare, "none", "null", status=-11)), NULL)

    def test_without_the_reporter_the_signal_is_named(self):
        shutil.copy(BUILD / "lib/libtutti.so.0", self.folder)
        variables = {"LD_PRELOAD": str(self.folder / "libtutti.so.0")}
        result = self.command(VICTIM, "none", "null", status=-11, variables=variables)
        self.assertEqual(result.stderr, "tutti: rank 0: SIGSEGV (Segmentation fault) at address 0x0\n")

    def test_a_sound_job_loads_nothing(self):
        result = self.mpiexec("-n", 2, VICTIM, "none", "nothing", variables={"LD_DEBUG": "files"})
        self.assertIn("libtutti", result.stderr)
        self.assertNotRegex(result.stderr, "libdw|libelf|libgcc_s")


class Errors(CrashTest):
    def test_mpi(self):
        result = self.mpiexec("-n", 3, VICTIM, "none", "bad_rank", status=6)
        self.assertEqual(result.stderr.count("MPI_Send: dest = 99"), 1, result.stderr)
        self.assertRegex(self.frames(result), f"^{at('bad_rank', 'bad_rank')}{MAIN}$")

    def test_the_others_wait_for_the_rank_that_tells(self):
        result = self.mpiexec("-n", 3, VICTIM, "none", "bad_rank_told_late", status=6)
        self.assertEqual(result.stderr.count("MPI_Send: dest = 99"), 1, result.stderr)

    def test_openshmem(self):
        result = self.mpiexec("-n", 2, PE, "bad_pe", status=1)
        self.assertEqual(result.stderr.count("pe is 99"), 1, result.stderr)
        self.assertRegex(self.frames(result), f"^{at('main', 'bad_pe', 'pe.c')}$")

    def test_an_error_that_returns_is_quiet(self):
        self.assertEqual(self.lines("-n", 2, VICTIM, "none", "bad_rank_returned"), ["returned"] * 2)

    def test_the_setting_leaves_the_message(self):
        result = self.command(VICTIM, "none", "bad_rank", status=6, variables=OFF)
        self.assertRegex(result.stderr, r"^tutti: rank 0: MPI_Send: dest = 99.*\n$")


class UnderHydra(CrashTest):
    def setUp(self):
        super().setUp()
        if not shutil.which("mpiexec.hydra"):
            self.skipTest("Hydra is not installed")

    def test_once_on_a_host(self):
        result = self.command("mpiexec.hydra", "-n", 3, VICTIM, "none", "null", status=None)
        self.assertNotEqual(result.returncode, 0)
        self.assertRegex(self.frames(result), NULL + MAIN)

    def test_the_host_is_named(self):
        job = [MPIEXEC, "--host", "host1,host2", "-n", 2, VICTIM, "none", "nothing", "null"]
        with_hosts = HERE.parent.parent / "scripts/with-hosts"
        result = self.command(with_hosts, 2, *job, status=None, variables={"TUTTI_LAUNCHER": "hydra"})
        if result.returncode == 77:
            self.skipTest(result.stderr.strip())
        self.assertEqual(self.report(result)[:2], ("1", "host2"))
