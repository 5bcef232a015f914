"""What is said of jobs that are deadlocked, or only seem so."""

import os
import re
import shutil
import signal
import time
import unittest
from pathlib import Path

from cluster import ClusterTest
from support import BUILD, MPIEXEC, PATIENCE, LauncherTest, read_until

HERE = Path(__file__).resolve().parent
TUTTI = BUILD / "bin/tutti"
ACTOR = BUILD / "tests/bin/deadlock_actor"
SHMEM_ACTOR = BUILD / "tests/bin/deadlock_shmem_actor"
HAS_LIBDW = os.environ["HAS_LIBDW"] == "1"
LONG_ENOUGH = 1.5  # seconds; a certain deadlock is found in less
NOBODY = 65534


def plain(report):
    """Without what varies from run to run, and without the names that not every build knows."""
    report = re.sub(r"(waiting|polling) \d+\.\d s", r"\1", report)
    report = re.sub(r"communicator #\w{4}", "communicator #", report)
    report = re.sub(r" \(\d+ bytes, [a-z0-9 ]+\)", "", report)
    return re.sub(
        r" in (MPI|shmem)_[A-Za-z_]+| for a barrier| for an allreduce|\n    called from .*", "", report
    )


class Reading:
    def assert_says(self, report, *lines):
        self.assertIn("".join(f"\n  {line}" for line in lines) + "\n", plain(report))

    def assert_called(self, report, call, mark, source="actor.c"):
        lines = (HERE / source).read_text().splitlines()
        (number,) = (i for i, line in enumerate(lines, 1) if line.endswith(f"/* {mark} */"))
        if HAS_LIBDW:
            self.assertRegex(report, rf" in {call}\b.*\n    called from \S+ at \S*\b{source}:{number}\n")


class JobTest(Reading, LauncherTest):
    jobs = ()

    def tearDown(self):
        for job in self.jobs:
            job.kill()
        super().tearDown()

    def start(self, *words, **options):
        self.jobs += (super().start(*words, **options),)
        return self.jobs[-1]

    def begin(self, ranks, *words, patience=None, actor=ACTOR, **variables):
        if patience is not None:
            variables["TUTTI_DEADLOCK_PATIENCE"] = str(patience)
        return self.start("-n", ranks, actor, *words, env={**self.environment, **variables})

    def status_when(self, job, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition(report := self.command(TUTTI, "status", job.pid, status=None).stdout):
            if job.poll() is not None or time.monotonic() > deadline:
                job.kill()
                self.fail(f"{report}\n{job.communicate()}")
            time.sleep(0.4)
        return report

    def status_after(self, job, groups, seconds=LONG_ENOUGH):
        """The status once so many groups of ranks have waited that long."""
        return self.status_when(
            job,
            lambda report: sum(float(t) >= seconds for t in re.findall(r"ing (\S+) s ", report)) >= groups,
        )

    def release(self, job):
        """Lets the job go on. It succeeds, and says no more."""
        self.write("go", "")
        errors = job.communicate(timeout=PATIENCE)[1]
        self.assertEqual((job.returncode, errors), (0, b""))


class Certain(JobTest):
    def deadlock(self, ranks, scene, actor=ACTOR):
        result = self.assert_fails(["-n", ranks, actor, scene], 1, "the job was deadlocked")
        self.assertEqual(result.stderr.count("tutti: deadlock: "), 1, result.stderr)
        self.output = result.stdout
        return result.stderr

    def test_two_ranks_receive_first(self):
        report = self.deadlock(2, "ring")
        self.assert_says(
            report,
            "rank 0: waiting for a message from rank 1, tag 7, on MPI_COMM_WORLD",
            "rank 1: waiting for a message from rank 0, tag 7, on MPI_COMM_WORLD",
            "cycle: rank 0 waits for 1, which waits for 0",
        )
        self.assert_called(report, "MPI_Recv", "receive")
        self.assertEqual(sorted(self.output.splitlines()), ["rank 0 was here", "rank 1 was here"])

    def test_on_a_small_stack(self):
        self.assert_called(self.deadlock(2, "small_stack"), "MPI_Recv", "receive")

    def test_a_long_ring_is_one_entry(self):
        self.assert_says(
            self.deadlock(12, "ring"),
            "each rank r of 0-11: waiting for a message from rank r+1, tag 7, on MPI_COMM_WORLD",
            "cycle: rank 0 waits for 1, which waits for 2, which waits for 3, which waits for ... 11, "
            "which waits for 0 (12 ranks)",
        )

    def test_a_program_with_no_launcher(self):
        self.assert_says(self.command(ACTOR, "ring", status=1).stderr, "cycle: rank 0 waits for itself")

    def test_two_ranks_send_first(self):
        report = self.deadlock(2, "head_to_head")
        self.assert_says(
            report,
            "rank 1: waiting to send 1048576 bytes to rank 0, tag 7, on MPI_COMM_WORLD",
            "  unexpected: 1048576 bytes from rank 0, tag 7, on MPI_COMM_WORLD",
            "cycle: rank 0 waits for 1, which waits for 0",
        )
        self.assert_called(report, "MPI_Send", "long send")

    def test_a_wrong_tag(self):
        self.assert_says(
            self.deadlock(5, "wrong_tag"),
            "ranks 0,2-4: waiting on MPI_COMM_WORLD, which rank 1 is not in",
            "rank 1: waiting for a message from rank 0, tag 7, on MPI_COMM_WORLD",
            "  unexpected, and nearly a match: 4 bytes from rank 0, tag 8, on MPI_COMM_WORLD; "
            "only the tag differs",
            "cycle: rank 0 waits for 1, which waits for 0",
        )

    def test_a_wrong_communicator_whose_name_stays_text(self):
        self.assert_says(
            self.deadlock(3, "wrong_communicator"),
            r"rank 1: waiting for a message from rank 2 (0 in the communicator), tag 7, on %s\x1b[2Jhalo",
            r"rank 2: waiting for a message from any rank, tag 7, on %s\x1b[2Jhalo",
            "  unexpected, and nearly a match: 4 bytes from rank 0, tag 7, on MPI_COMM_WORLD; "
            "only the communicator differs",
        )

    def test_a_collective_that_lacks_a_member(self):
        self.assert_says(
            self.deadlock(8, "half_a_collective"),
            "ranks 0,2,6: waiting on communicator #, which rank 4 is not in",
            "ranks 1,3,...,7: waiting on MPI_COMM_WORLD, which ranks 0,2,...,6 are not in",
            "rank 4: waiting for a message from rank 0, tag 7, on MPI_COMM_WORLD",
            "cycle: rank 0 waits for 4, which waits for 0",
        )

    def test_a_fence_and_a_nonblocking_collective(self):
        self.assert_says(
            self.deadlock(2, "fence"),
            "rank 0: waiting for the other ranks, in a window's fence",
            "rank 1: waiting on MPI_COMM_WORLD",
        )

    def test_ranks_that_have_ended(self):
        self.assert_says(
            self.deadlock(3, "abandoned"),
            "ranks 0,2: ended",
            "rank 1: waiting for a message from rank 0, tag 7, on communicator #",
        )

    def test_every_thread_waits(self):
        self.assertEqual(self.deadlock(2, "all_threads_wait").count("and another thread"), 2)

    def test_threads_that_wait_on_communicators_of_their_own(self):
        report = self.deadlock(2, "threads_wait_apart")
        self.assertEqual(report.count("and another thread"), 2)
        self.assertIn("nearly a match: 4 bytes from rank 0, tag 8, on second", report)

    def test_the_other_thread_has_ended(self):
        self.assertIn("cycle: rank 0", self.deadlock(2, "thread_has_ended"))

    def test_a_thread_that_may_not_call(self):
        self.assertIn("cycle: rank 0", self.deadlock(2, "thread_cannot_call"))

    def test_openshmem(self):
        report = self.deadlock(3, "two_teams", SHMEM_ACTOR)
        self.assert_says(
            report,
            "rank 0: waiting, which ranks 1-2 are not in",
            "ranks 1-2: waiting, which rank 0 is not in",
        )
        self.assert_called(report, "shmem_long_sum_reduce", "reduce", "shmem_actor.c")
        self.assert_called(report, "shmem_barrier_all", "barrier", "shmem_actor.c")


class NearMisses(JobTest):
    def assert_probable(self, job, reason):
        report = read_until(job.stderr.fileno(), b"The job keeps running").decode()
        self.assertRegex(report, r"^tutti: probably deadlocked: ")
        self.assertIn(f"since rank 0 {reason}", report)
        return report

    def test_a_slow_rank(self):
        job = self.begin(3, "slow", patience=1)
        self.status_after(job, 2)
        self.release(job)

    def test_a_stack_that_has_no_proper_end(self):
        job = self.begin(2, "stack_without_end")
        self.assert_called(self.status_after(job, 1, seconds=0), "MPI_Recv", "receive")
        self.release(job)

    def test_a_wait_beside_a_constructor_that_waits(self):
        job = self.begin(2, "beside_a_constructor", BUILD / "tests/fixtures/libdeadlock_plugin.so")
        self.status_when(job, lambda report: "from rank 1" in report)
        self.release(job)

    def test_a_generalized_request_that_a_thread_completes(self):
        job = self.begin(1, "helper_completes")
        self.status_after(job, 1)
        self.release(job)

    def test_a_rank_that_polls(self):
        job = self.begin(2, "polling", patience=1)
        report = self.status_when(job, lambda report: re.search(r"waiting [1-9].*polling", report, re.DOTALL))
        self.assert_called(report, "MPI_Iprobe", "poll")
        self.release(job)

    def test_waits_that_take_turns(self):
        self.release(self.begin(3, "sluggish", patience=1))

    def test_a_stopped_rank_with_a_message_in_its_ring(self):
        job = self.begin(3, "stopped", patience=1)
        process = int(read_until(job.stdout.fileno(), b"\n"))
        self.status_after(job, 2, seconds=0)
        os.kill(process, signal.SIGSTOP)
        self.write("go", "")
        self.assertIn("it may be stopped", self.status_after(job, 3))
        os.kill(process, signal.SIGCONT)
        self.release(job)

    def test_a_helper_thread_that_sends_later(self):
        job = self.begin(2, "helper_sleeps")
        self.status_after(job, 2)
        self.release(job)

    def test_a_helper_thread_that_takes_long_is_remarked_on_once(self):
        job = self.begin(2, "helper_sleeps", patience=1)
        self.assert_says(
            self.assert_probable(job, "has other threads"), "cycle: rank 0 waits for 1, which waits for 0"
        )
        self.status_after(job, 2)
        self.release(job)

    def test_a_helper_thread_that_computes(self):
        job = self.begin(1, "helper_computes", patience=1)
        self.status_after(job, 1)
        self.release(job)

    def test_a_wait_on_memory(self):
        job = self.begin(2, "memory", actor=SHMEM_ACTOR, patience=1)
        report = self.assert_probable(job, "waits on memory")
        self.assert_called(report, "shmem_long_wait_until", "wait", "shmem_actor.c")
        self.release(job)

    def test_an_open_port(self):
        job = self.begin(2, "server", patience=1)
        port = read_until(job.stdout.fileno(), b"\n").decode().strip()
        self.assert_probable(job, "can be reached by other jobs")
        self.assertEqual(self.lines("-n", 1, ACTOR, "client", port), [])
        self.release(job)

    def test_a_slow_spawned_job(self):
        job = self.begin(2, "spawning", patience=1)
        self.status_when(job, lambda report: re.search(r"waiting [2-9].* rank 0 of another job", report))
        self.release(job)

    def test_a_spawned_job_that_is_slow_to_start(self):
        job = self.begin(2, "spawning_late", patience=1)
        self.status_after(job, 2)
        self.release(job)

    def test_a_spawned_job_that_waits_too(self):
        job = self.begin(1, "spawning", "and waits", patience=1)
        report = read_until(job.stderr.fileno(), b"can be reached by other jobs", 2).decode()
        self.assertEqual(report.count("tutti: probably deadlocked"), 2, report)
        self.assertIsNone(job.poll())

    def test_the_setting_turns_it_off(self):
        job = self.begin(2, "ring", patience=1, TUTTI_DEADLOCK="off")
        self.status_after(job, 2)
        job.terminate()
        self.assertNotIn(b"tutti:", job.communicate(timeout=PATIENCE)[1])


class Status(JobTest):
    def test_waits_and_queues(self):
        job = self.begin(2, "queues", TUTTI_DEADLOCK="off")
        report = self.status_when(job, lambda report: "at least" in report and "rank 0 is not in" in report)
        self.assertRegex(report, r"^deadlock_actor: 2 ranks; rank 0 is process \d+\n")
        self.assertEqual(report.count("posted: a receive of up to 0 bytes from rank 1, tag 10"), 4)
        self.assert_says(
            report,
            "  posted: 2 more",
            *(f"  unexpected: 4 bytes from rank 1, tag {200 + i}, on MPI_COMM_WORLD" for i in range(4)),
            "  unexpected: at least 996 more",
        )

    def test_a_time_out_says_the_same(self):
        words = ["-n", 2, ACTOR, "slow"]
        awaited = "tag 7", "\n  rank 1: not waiting in MPI"  # MPI_Init does not wait for the other rank
        report = self.report_at_time_out(words, *awaited)
        status = self.status_when(self.start(*words), lambda status: all(part in status for part in awaited))
        self.assertEqual(plain(report).splitlines()[1:], plain(status).splitlines()[1:])
        self.assert_called(report, "MPI_Recv", "receive")

    def test_a_descendant_whose_name_has_a_newline(self):
        program = self.folder / "a)\nb"
        program.symlink_to(ACTOR)
        job = self.begin(1, "-u", "TUTTI_JOB_SOCKET", program, "ring", actor="env", TUTTI_DEADLOCK="off")
        self.assertRegex(self.status_after(job, 1, seconds=0), r"^a\)\\x0ab: 1 rank; ")

    def test_a_process_that_runs_no_job(self):
        job = self.start("-n", 1, "sleep", 99)
        self.assertIn("runs no MPI or OpenSHMEM job", self.command(TUTTI, "status", job.pid, status=1).stderr)
        self.assertIn('not "soon"', self.command(TUTTI, "status", "soon", status=2).stderr)

    @unittest.skipUnless(os.geteuid() == 0, "only root can be another user")
    def test_another_user_sees_nothing(self):
        job = self.begin(2, "slow")
        self.status_after(job, 1, seconds=0)
        self.folder.chmod(0o755)
        copy = shutil.copy(TUTTI, self.folder)
        shutil.copy(BUILD / "lib/libtutti.so.0", self.folder)
        options = {"user": NOBODY, "variables": {"LD_LIBRARY_PATH": str(self.folder)}, "status": 1}
        self.assertIn(
            "no MPI or OpenSHMEM job of yours", self.command(copy, "status", job.pid, **options).stderr
        )
        self.assertIn("denied", self.command("ls", f"/proc/{job.pid}/fd", **{**options, "status": 2}).stderr)
        self.release(job)


class Hosts(Reading, ClusterTest):
    job = (MPIEXEC, "--host", "host2,host1,host3,host1", "-n", 4)

    def watched(self, script, *words):
        """Runs `script` beside the job, whose errors go to a file."""
        text = f'"$@" 2>errors & job=$!\n{script}\ntouch go; wait $job'
        self.script(text, *self.job, *words, hosts=3, variables={"TUTTI_DEADLOCK_PATIENCE": "1"})
        return (self.folder / "errors").read_text()

    def test_a_slow_rank_on_another_host(self):
        script = f"until {TUTTI} status 2>&1 | grep -q 'rank 0: waiting [2-9]'; do sleep 0.4; done"
        self.assertEqual(self.watched(script, ACTOR, "slow"), "")

    def test_a_deadlock_is_only_probable(self):
        report = self.watched(
            "until grep -q 'keeps running' errors; do sleep 0.1; done", ACTOR, "helper_sleeps"
        )
        self.assertEqual(report.count("tutti: probably deadlocked"), 1, report)
        self.assert_says(
            report, "each rank r of 0-3: waiting for a message from rank r+1, tag 7, on communicator #"
        )

    def test_openshmem_waits_on_memory(self):
        report = self.watched(
            "until grep -q 'keeps running' errors; do sleep 0.1; done", SHMEM_ACTOR, "memory"
        )
        self.assert_says(report, "rank 0: waiting", "ranks 1-3: waiting, which rank 0 is not in")

    def test_a_time_out(self):
        for seconds in (2, 8, 30):  # a busy machine may need longer to get that far
            report = self.on_hosts(*self.job, "--timeout", seconds, ACTOR, "slow", hosts=3, status=124).stderr
            if report.count("tag 7") == 3 and "rank 3: not waiting" in report:
                break
        self.assert_says(
            report,
            *(
                f"rank {r}: waiting for a message from rank {r + 1}, tag 7, on MPI_COMM_WORLD"
                for r in range(3)
            ),
        )
        self.assertIn("\n  rank 3: not waiting in MPI", report)
        self.assert_called(report, "MPI_Recv", "receive")

    def test_under_another_launcher_on_one_host(self):
        result = self.command(self.launcher, "-n", 2, ACTOR, "ring", status=None)
        self.assertNotEqual(result.returncode, 0)
        self.assert_says(result.stderr, "cycle: rank 0 waits for 1, which waits for 0")
