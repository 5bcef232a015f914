"""Spawned and connected jobs as the user sees them: their output, their failures, and what they leave."""

import os
import shlex
import signal
import subprocess
import unittest

import support
from support import BUILD, FIXTURES, MPIEXEC, PATIENCE, read_until

ACTOR = str(BUILD / "tests/bin/process_actor")
LAUNCHED = [MPIEXEC, "-n", "2", ACTOR]
ALONE = [ACTOR]


class JobsTest(support.LauncherTest):
    def begin(self, parent, script):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        words = [*parent, *shlex.split(script)]
        job = subprocess.Popen(words, cwd=self.folder, env=self.environment, start_new_session=True, **pipes)
        self.addCleanup(job.__exit__, None, None, None)
        self.addCleanup(job.kill)
        return job

    def finish(self, job, status=0):
        output, errors = job.communicate(timeout=PATIENCE)
        self.assertEqual(job.returncode, status, errors)
        return sorted(output.decode().splitlines()), errors.decode()

    def serve(self, parent, script):
        server = self.begin(parent, f"open={self.mark} {script}")
        return server, read_until(server.stdout.fileno(), b"\n").decode().strip()


class Spawned(JobsTest):
    def test_children_write_like_ranks(self):
        for parent in LAUNCHED, ALONE:
            job = self.begin(
                parent, "spawn say=child 0:complain=oh spawn say=grandchild end end 0:say=parent"
            )
            self.assertEqual(self.finish(job), (2 * ["child"] + 2 * ["grandchild"] + ["parent"], "oh\n"))

    def test_tags_name_the_job(self):
        lines = self.lines("--tag-output", "-n", 1, ACTOR, "spawn", "say=b", "end", "say=a")
        self.assertEqual(lines, ["[1,0]<stdout>: a", "[2,0]<stdout>: b", "[2,1]<stdout>: b"])

    def test_children_inherit_the_universe(self):
        script = ["-n", 1, ACTOR, "spawn", "universe", "end", "universe"]
        self.assertEqual(self.lines("-usize", 9, *script), 3 * ["9"])
        self.assertEqual(self.lines("--host", "localhost:5", *script), 3 * ["5"])
        self.assertEqual(self.lines(*script, variables={"MPIEXEC_UNIVERSE_SIZE": "7"}), 3 * ["7"])

    @unittest.skipIf(os.environ["PROGRAM_FLAGS"], "the decoy is not built with sanitizers")
    def test_children_of_a_lone_parent_get_the_library_swap(self):
        run = f"0:run={FIXTURES}/launcher_linked"
        (own, childs), _ = self.finish(self.begin(ALONE, f"spawn {run} end {run}"))
        self.assertEqual(own, "Decoy")
        self.assertRegex(childs, "^Open MPI.*Tutti")

    def test_an_abort_may_succeed(self):
        for parent in LAUNCHED, ALONE:
            self.finish(self.begin(parent, "spawn exercise abort=0 end exercise await=never"))

    def test_a_failure_ends_the_connected_jobs(self):
        failures = [
            ("kill", 137, "was killed by signal 9"),
            ("abort=5", 5, "aborted the job with status 5"),
            ("exit=0", 1, "exited with status 0 without calling MPI_Finalize"),
        ]
        for parent in LAUNCHED, ALONE:
            for deed, status, cause in failures:
                job = self.begin(
                    parent, f"spawn exercise 1:say=last 1:{deed} receive end exercise await=never"
                )
                output, errors = self.finish(job, status)
                self.assertEqual(output, ["last"])
                self.assertEqual(errors.count("mpiexec: "), 1, errors)
                self.assertRegex(errors, rf"mpiexec: rank 1 \(.*process_actor\) of spawned job 2 {cause}")

    def test_a_parent_takes_its_children_with_it(self):
        for parent, status in (LAUNCHED, 137), (ALONE, -signal.SIGKILL):
            job = self.begin(parent, "spawn say=last exercise await=never end exercise 0:kill receive")
            self.assertEqual(self.finish(job, status)[0], 2 * ["last"])

    def test_a_parent_outlives_children_that_have_disconnected(self):
        for parent, idle_processes in (LAUNCHED, 4), (ALONE, 3):
            script = (
                "spawn disconnect barrier 0:say=apart 0:kill await=never end disconnect await=go 0:say=alive"
            )
            job = self.begin(parent, script)
            read_until(job.stdout.fileno(), b"apart\n")
            self.wait_for_processes(idle_processes)
            go = self.write("go", "")
            output, errors = self.finish(job, 137)
            self.assertEqual(output, ["alive"])
            self.assertIn("of spawned job 2 was killed by signal 9", errors)
            go.unlink()

    def test_the_command_waits_for_children_that_have_disconnected(self):
        for parent in LAUNCHED, ALONE:
            script = (
                "spawn disconnect await=go say=late finalize exit=3 end disconnect finalize say=done exit=0"
            )
            job = self.begin(parent, script)
            read_until(job.stdout.fileno(), b"done\n", 1 if parent is ALONE else 2)
            go = self.write("go", "")
            self.assertEqual(self.finish(job, 3)[0], 2 * ["late"])
            go.unlink()

    def test_nothing_survives_a_signal(self):
        for parent in LAUNCHED, ALONE:
            for send, number in (
                (os.kill, signal.SIGKILL),
                (os.kill, signal.SIGTERM),
                (os.killpg, signal.SIGINT),
            ):
                job = self.begin(
                    parent, "spawn disconnect spawn say=up await=never end receive end disconnect await=never"
                )
                read_until(job.stdout.fileno(), b"up\n", 2)
                send(job.pid, number)
                job.communicate(timeout=PATIENCE)
                self.wait_for_processes(0)

    def test_a_time_out_shows_the_children(self):
        self.report_at_time_out(
            ["-n", 1, ACTOR, "spawn", "receive", "end"],
            "rank 0: waiting .* for a connected job to finalize",
            "ranks 0-1 of spawned job 2: waiting .* rank 0 of another job, tag 77",
        )


class Connected(JobsTest):
    def test_jobs_find_each_other_by_name(self):
        for first, second in (LAUNCHED, ALONE), (ALONE, LAUNCHED):
            server, port = self.serve(first, "accept exercise")
            self.finish(self.begin(second, f"call={self.mark} exercise"))
            self.finish(server)
            self.assertIn("MPI_ERR_NAME", self.command(ACTOR, f"call={self.mark}", status=38).stderr)
            self.assertIn("MPI_ERR_PORT", self.command(ACTOR, f"connect={port}", status=43).stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_two_jobs_may_use_one_name(self):
        servers = [self.serve(ALONE, "accept exercise") for _ in range(2)]
        for server, port in servers:
            self.finish(self.begin(ALONE, f"connect={port} exercise"))
            self.finish(server)

    def test_a_crash_ends_the_other_job(self):
        server, port = self.serve(LAUNCHED, "accept exercise receive")
        self.finish(self.begin(ALONE, f"connect={port} exercise kill"), -signal.SIGKILL)
        self.assertRegex(self.finish(server, 1)[1], r"lost rank 0 of a connected job \(process \d+\)")

    def test_a_crash_spares_a_job_that_has_disconnected(self):
        server, port = self.serve(ALONE, "accept disconnect accept exercise")
        self.finish(self.begin(ALONE, f"connect={port} disconnect kill"), -signal.SIGKILL)
        self.finish(self.begin(LAUNCHED, f"call={self.mark} exercise"))
        self.finish(server)


class OnHosts(JobsTest):
    """These run inside scripts/with-hosts."""

    AFAR = ("on-host", "host2", *LAUNCHED)

    def test_jobs_of_two_hosts_connect_and_watch_each_other(self):
        server, port = self.serve(LAUNCHED, "await=go accept exercise disconnect accept exercise receive")
        impatient = {"TUTTI_CONNECT_TIMEOUT": "1"}
        result = self.command(*self.AFAR, f"connect={port}", variables=impatient, status=43)
        self.assertIn("within the time-out of 1 s", result.stderr)
        self.write("go", "")
        self.finish(
            self.begin(self.AFAR, f"connect={port} exercise disconnect barrier 0:kill await=never"), 137
        )
        self.finish(self.begin(self.AFAR, f"connect={port} exercise barrier 0:kill await=never"), 137)
        self.assertRegex(self.finish(server, 1)[1], "lost rank . of another job on host host2")

    def test_a_connection_without_the_key_delivers_nothing(self):
        self.environment["TUTTI_PEER_TIMEOUT"] = "2"
        server, port = self.serve(ALONE, "accept exercise disconnect")
        forged = self.command(str(BUILD / "tests/bin/process_wrong_key"), port).stdout.strip()
        self.assertNotEqual(forged, port)
        self.finish(self.begin(("on-host", "host2", ACTOR), f"connect={forged}"), 43)
        self.finish(self.begin(self.AFAR, f"connect={port} exercise disconnect"))
        self.assertEqual(self.finish(server), ([], ""))

    def test_children_elsewhere_fail_aloud(self):
        self.environment["CHILDREN_ON"] = "host2"
        job = self.begin(LAUNCHED, "spawn exercise 1:kill receive end exercise await=never")
        self.assertIn("of another job on host host2", job.communicate(timeout=PATIENCE)[1].decode())
        self.assertNotEqual(job.returncode, 0)
        self.environment["CHILDREN_ON"] = "host9"
        job = self.begin(LAUNCHED, "spawn end")
        self.assertIn("MPI_ERR_SPAWN", job.communicate(timeout=PATIENCE)[1].decode())

    def test_a_child_that_crashes_ends_parents_on_other_hosts(self):
        parent = [MPIEXEC, "--host", "host1,host2", ACTOR]
        # Rank 1 would soon miss the child by itself, and might end the job before the cause is told.
        held = "'1:run=kill -STOP $PPID; touch go'"
        job = self.begin(
            parent, f"spawn exercise await=go 1:kill receive end exercise barrier {held} await=never"
        )
        errors = job.communicate(timeout=PATIENCE)[1].decode()
        self.assertNotEqual(job.returncode, 0)
        self.assertRegex(errors, r"rank 1 \(.*\) of spawned job 2 was killed by signal 9")


class AloneOnHosts(JobsTest):
    """No other test may use the link meanwhile."""

    def test_children_run_on_the_hosts_that_are_named(self):
        script = "spawn exercise say=child disconnect end exercise disconnect 0:say=parent"
        for parent, hosts in (ALONE, "host2"), ([MPIEXEC, "--host", "host1,host2", ACTOR], "host2,host1"):
            self.environment["CHILDREN_ON"] = hosts
            before = self.command("link-counts", "host2").stdout.split()[0]
            self.assertEqual(self.finish(self.begin(parent, script)), (["child", "child", "parent"], ""))
            self.assertGreater(
                int(self.command("link-counts", "host2").stdout.split()[0]), int(before) + 100000
            )
