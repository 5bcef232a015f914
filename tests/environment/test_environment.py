"""A correct program runs quietly in hostile surroundings, or says clearly why it cannot."""

import shutil
import signal
import sys
import unittest

from support import BUILD, MPIEXEC, SKIPPED, TIMED_OUT, LauncherTest

WORKLOAD = BUILD / "tests/bin/environment_workload"
CONFINE = BUILD / "tests/bin/environment_confine"


def job(ranks, *program):
    return [MPIEXEC, "--timeout", 40, "-n", ranks, *(program or [WORKLOAD])]


class Case(LauncherTest):
    def attempt(self, *words, **variables):
        return self.command(*words, status=None, variables=variables)

    def assert_quiet_success(self, result, ranks):
        if result.returncode == SKIPPED:
            self.skipTest("this machine does not allow the set-up")
        self.assertEqual((result.returncode, result.stdout), (0, f"ok {ranks}\n"), result.stderr)
        self.assertEqual(result.stderr, "", result.stderr)

    def assert_refusal(self, result, *words):
        self.assertTrue(0 < result.returncode < 128 and result.returncode != TIMED_OUT, result)
        self.assertEqual(result.stdout, "")
        for word in words:
            self.assertIn(word, result.stderr)


class Containers(Case):
    def test_ranks_whose_process_ids_mean_nothing_to_each_other(self):
        unshare = self.namespaces("--pid", "--fork")
        self.assert_quiet_success(self.attempt(*job(3, *unshare, WORKLOAD)), 3)

    def test_root_with_tiny_shm_read_only_tmp_and_unknown_host(self):
        unshare = self.namespaces("--mount", "--uts", "--net")
        set_up = f"""
            mount -t tmpfs -o size=4k none /dev/shm &&
            mount --rbind /tmp /tmp && mount -o remount,bind,ro /tmp &&
            hostname nowhere.invalid || exit {SKIPPED}
            exec "$@"
        """
        for ranks in 1, 3:
            self.assert_quiet_success(self.attempt(*unshare, "sh", "-c", set_up, "sh", *job(ranks)), ranks)

    def test_empty_environment(self):
        self.assert_quiet_success(self.attempt("env", "-i", *job(2)), 2)
        self.assert_quiet_success(self.attempt("env", "-i", WORKLOAD), 1)

    def test_cross_memory_denied(self):
        self.assert_quiet_success(self.attempt(CONFINE, "cross-memory", *job(3)), 3)

    def test_no_network_socket_and_no_file(self):
        confined = [CONFINE, "network-and-files"]
        self.assert_quiet_success(self.attempt(*confined, *job(3)), 3)
        self.assert_quiet_success(self.attempt(*confined, WORKLOAD), 1)
        for offence in "open('/dev/null', 'w')", "import socket; socket.socket()":
            result = self.attempt("prlimit", "--core=0", *confined, sys.executable, "-B", "-c", offence)
            self.assertEqual(result.returncode, -signal.SIGSYS, "the filter missed " + offence)


class Valgrind(Case):
    @unittest.skipUnless(shutil.which("valgrind"), "Valgrind is not installed")
    def test_no_report(self):
        valgrind = ["valgrind", "--quiet", "--error-exitcode=9", "--leak-check=full"]
        # Rank 0 fetches nothing by itself, so its peer writes into its memory unseen.
        first = job(1, "env", "TUTTI_CROSS_MEMORY=off", *valgrind, WORKLOAD)
        self.assert_quiet_success(self.attempt(*first, ":", "-n", 1, *valgrind, WORKLOAD), 2)


class AddressSanitizer(Case):
    def test_no_report(self):
        program = WORKLOAD.with_name("environment_workload_asan")
        self.assert_quiet_success(self.attempt(*job(3, program)), 3)
        self.assert_quiet_success(self.attempt(program), 1)


class Settings(Case):
    def test_bad_value_is_refused_by_name(self):
        for name, value in [
            ("TUTTI_EAGER_LIMIT", "lots"),
            ("TUTTI_EAGER_LIMIT", "-1"),
            ("TUTTI_UNEXPECTED_BUDGET", "99999999999999G"),
            ("TUTTI_CROSS_MEMORY", "perhaps"),
            ("TUTTI_COLL_SHM_PRIORITY", "1.5"),
            ("TUTTI_ALGORITHMS", "allreduce=guesswork"),
        ]:
            with self.subTest(name=name, value=value):
                for command in job(2), [WORKLOAD]:
                    self.assert_refusal(self.attempt(*command, **{name: value}), name, value.split("=")[-1])

    def test_mistyped_name_is_reported_once(self):
        for ranks, command in (3, job(3)), (1, [WORKLOAD]):
            result = self.attempt(*command, TUTTI_EAGER_LIMT="1K")
            self.assertEqual((result.returncode, result.stdout), (0, f"ok {ranks}\n"), result.stderr)
            self.assertEqual(result.stderr.count("TUTTI_EAGER_LIMT"), 1, result.stderr)
            self.assertIn("TUTTI_EAGER_LIMIT", result.stderr)

    def run_with_odd_rank(self, assignment):
        return self.attempt(*job(2), ":", "-n", 1, "env", assignment, WORKLOAD)

    def test_collective_settings_must_agree(self):
        self.assert_refusal(self.run_with_odd_rank("TUTTI_COLL_SHM=off"), "TUTTI_COLL_")
        self.assert_refusal(self.run_with_odd_rank("TUTTI_COLL_P2P_PRIORITY=99"), "TUTTI_COLL_")
        self.assert_refusal(self.run_with_odd_rank("TUTTI_ALGORITHMS=bcast=binomial"), "TUTTI_ALGORITHMS")

    def test_other_settings_may_differ(self):
        for assignment in [
            "TUTTI_EAGER_LIMIT=0",
            "TUTTI_EAGER_LIMIT=1G",
            "TUTTI_UNEXPECTED_BUDGET=0",
            "TUTTI_CROSS_MEMORY=off",
            "TUTTI_COLL_SHM=yes",
        ]:
            with self.subTest(assignment):
                self.assert_quiet_success(self.run_with_odd_rank(assignment), 3)
