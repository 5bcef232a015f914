"""How jobs end: the status, the message, and what is left."""

import os
import signal
from pathlib import Path

from support import ACTOR, PATIENCE, LauncherTest, read_until, shell

# Each rank has a grandchild that has left its session and ignores what it can.
FAMILY = shell(f"""(setsid sh -c 'trap "" INT TERM HUP; echo ready; sleep 99' &); "{ACTOR}" pause; true""")


def wrapped(deed, then=""):
    return shell(f'"{ACTOR}" {deed}; {then or "exit $?"}')


class Failures(LauncherTest):
    def test_each_cause_has_its_status_and_line(self):
        for deed, status, pattern in (
            ("raise 1 11", 139, "rank 1 .*signal 11.*SIGSEGV"),
            ("raise 2 9", 137, "rank 2 .*SIGKILL"),
            ("exit 1 7", 7, "rank 1 .*status 7 without calling MPI_Finalize"),
            ("exit 0 0", 1, "rank 0 .*status 0 without calling MPI_Finalize"),
            ("abort 2 42", 42, "rank 2 .*aborted"),
            ("abort 1 256", 1, "rank 1 .*aborted"),
            ("abort 1 -1", 255, "rank 1 .*aborted"),
        ):
            with self.subTest(deed):
                self.assert_fails(["-n", 3, ACTOR, *deed.split()], status, pattern)
                self.assert_fails(["-n", 3, *wrapped(deed)], status, pattern.split(".*")[0])

    def test_a_wrapper_cannot_hide_a_failure(self):
        self.assert_fails(["-n", 2, *wrapped("abort 1 5", "sleep 99")], 5, "rank 1 .*aborted")
        release = tuple(map(int, os.uname().release.split("-")[0].split(".")[:2]))
        status = 139 if release >= (6, 16) else 1
        for then in ("true", "sleep 99", f'"{ACTOR}" report'):
            job = self.start("-n", 2, *wrapped("raise 1 11", then))
            self.assertIn(job.wait(PATIENCE), {status, 139})
            self.assertRegex(job.stderr.read(), rb"mpiexec: rank 1 ")

    def test_a_crash_that_nobody_reaps(self):
        script = f'"{ACTOR}" raise 1 11 & exec sleep 99'
        self.assert_fails(["-n", 2, *shell(script)], 139, "rank 1 .*SIGSEGV")

    def test_all_ranks_exit_at_once(self):
        for _ in range(200):
            self.mpiexec("-n", 2, ACTOR, "exit", "all", 3, status=3)

    def test_no_end_is_missed(self):
        for _ in range(50):
            self.mpiexec("-n", 1, ACTOR, "exit-late")

    def test_output_is_not_lost(self):
        self.assertEqual(self.mpiexec("-n", 3, ACTOR, "abort", 1, 9, status=9).stdout, "last words\n")
        words = ["-n", 1, *shell("seq 50000; printf end; kill -9 $$"), ":", "-n", 1, "sleep", 99]
        self.assertTrue(self.mpiexec(*words, status=137).stdout.endswith("49999\n50000\nend"))

    def test_a_rank_that_never_joins(self):
        for absent in ("true", "sleep 0.1"):
            self.assert_fails(
                ["-n", 2, ACTOR, "report", ":", "-n", 1, *absent.split()], 1, "rank 2 .*MPI_Init"
            )

    def test_a_plain_program_that_fails(self):
        self.assert_fails(["-n", 2, "sleep", 99, ":", "-n", 1, *shell("exit 6")], 6, "rank 2 .*status 6")

    def test_a_late_failure_lets_the_others_finish(self):
        others = wrapped("exit-late", "sleep 0.2; echo finished")
        words = ["-n", 1, ACTOR, "exit-late", 0, 4, ":", "-n", 2, *others]
        result = self.assert_fails(words, 4, "rank 0 .*status 4 after MPI_Finalize")
        self.assertEqual(result.stdout, "finished\n" * 2)

    def test_the_time_out_tells_who_waits_for_what(self):
        words = ["-n", 3, ACTOR, "receive", "all", 3, ":", "-n", 1, ACTOR, "pause"]
        self.report_at_time_out(
            words, r"\n  ranks 0-2: waiting .* rank 3, tag 77", r"\n  rank 3: not waiting in MPI"
        )

    def test_the_time_out_as_a_variable(self):
        self.assert_fails(["-n", 1, "sleep", 99], 124, "time-out", variables={"MPIEXEC_TIMEOUT": "0.05"})


class Leftovers(LauncherTest):
    def setUp(self):
        super().setUp()
        self.shared_files = set(Path("/dev/shm").glob("*tutti*"))

    def tearDown(self):
        super().tearDown()
        self.assertEqual(list(self.folder.iterdir()), [])
        self.assertEqual(set(Path("/dev/shm").glob("*tutti*")), self.shared_files)

    def start_family(self):
        """Returns the job, and the process id of one of its MPI programs."""
        job = self.start("-n", 2, *FAMILY)
        words = read_until(job.stdout.fileno(), b"\n", 4).split()
        return job, next(int(word) for word in words if word.isdigit())

    def test_the_launcher_is_killed(self):
        self.start_family()[0].kill()

    def test_its_second_process_is_killed(self):
        job, _ = self.start_family()
        names = {Path(f"/proc/{process}/comm").read_text(): process for process in self.processes()}
        os.kill(names["tutti-job\n"], signal.SIGKILL)
        self.assertEqual(job.wait(PATIENCE), 137)
        self.assertEqual(self.processes(), [])

    def test_a_rank_is_killed(self):
        job, member = self.start_family()
        os.kill(member, signal.SIGKILL)
        self.assertNotEqual(job.wait(PATIENCE), 0)
        self.assertEqual(self.processes(), [])

    def test_ctrl_c(self):
        job, user = self.start_on_terminal("-n", 2, *FAMILY)
        read_until(user, b"ready", 4)
        os.write(user, b"\x03")
        self.assertEqual(job.wait(PATIENCE), -signal.SIGINT)
        self.assertEqual(self.processes(), [])
        self.assertNotIn(b"rank", read_until(user, b"SIGINT"))

    def test_a_job_that_succeeds_leaves_nothing(self):
        self.assertEqual(self.lines("-n", 2, *shell("(sleep 0.05; echo late; sleep 99) &")), ["late"] * 2)
        self.assertEqual(self.processes(), [])


class Signals(LauncherTest):
    def test_forwarding(self):
        script = (
            "trap 'echo user' USR1; trap 'echo term; exit' TERM; echo ready; while :; do sleep 0.02; done"
        )
        job = self.start("-n", 2, *shell(script))
        read_until(job.stdout.fileno(), b"ready\n", 2)
        job.send_signal(signal.SIGUSR1)
        read_until(job.stdout.fileno(), b"user\n", 2)
        job.terminate()
        self.assertEqual(job.communicate(timeout=PATIENCE)[0], b"term\n" * 2)
        self.assertEqual(job.returncode, 143)

    def test_ranks_that_ignore_the_signal_are_killed(self):
        job = self.start("-n", 2, *shell("trap '' TERM; echo ready; sleep 99"))
        read_until(job.stdout.fileno(), b"ready\n", 2)
        job.terminate()
        self.assertEqual(job.wait(PATIENCE), 143)

    def test_ranks_start_with_no_signal_blocked(self):
        self.assertEqual(self.lines("-n", 1, "grep", "SigBlk", "/proc/self/status"), ["SigBlk:\t" + "0" * 16])
