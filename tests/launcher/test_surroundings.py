"""Scripts, children, nested jobs, limits and containers."""

import resource

from support import ACTOR, MPIEXEC, LauncherTest, shell

REPORT = f'"{ACTOR}" report'


def world(size):
    return sorted(f"{rank} of {size} in 0" for rank in range(size))


def limit_files(soft, hard):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))}


class Children(LauncherTest):
    def test_programs_one_after_another(self):
        self.assertEqual(self.lines("-n", 3, *shell("; ".join([REPORT] * 5))), sorted(world(3) * 5))

    def test_a_rank_that_skips_the_second_program(self):
        script = f"{REPORT}; [ $PMI_RANK = 1 ] || {REPORT}"
        self.assert_fails(["-n", 2, *shell(script)], 1, "rank 1 .*MPI_Init")

    def test_a_child_of_a_rank_runs_alone(self):
        self.assertEqual(self.lines("-n", 2, ACTOR, "system", "all", REPORT), world(1) * 2)

    def test_fork(self):
        self.assertEqual(self.lines("-n", 2, ACTOR, "fork"), [])

    def test_a_job_inside_each_rank(self):
        lines = self.lines("-n", 2, ACTOR, "system", "all", f'"{MPIEXEC}" -n 3 {REPORT}')
        self.assertEqual(lines, sorted(world(3) * 2))

    def test_an_inner_job_fails_by_itself(self):
        inner = f'"{MPIEXEC}" -n 2 "{ACTOR}" abort 1 5; [ $? = 5 ]'
        self.mpiexec("-n", 2, ACTOR, "system", 0, inner)

    def test_ranks_get_no_descriptor_of_ours(self):
        self.assertEqual(self.lines("-n", 2, "ls", "/proc/self/fd"), sorted("0123" * 2))


class Limits(LauncherTest):
    def test_256_ranks_in_1024_files(self):
        self.assertEqual(self.lines("-n", 256, ACTOR, "report", **limit_files(1024, 1024)), world(256))

    def test_only_the_launcher_gets_a_higher_limit(self):
        self.assertEqual(self.lines("-n", 40, *shell("ulimit -n"), **limit_files(32, 1024)), ["32"] * 40)

    def test_what_cannot_fit_is_refused(self):
        self.assert_fails(["-n", 1000, "touch", "started"], 1, "ulimit", **limit_files(1024, 1024))
        self.assertFalse((self.folder / "started").exists())

    def test_a_limit_on_file_size_is_named(self):
        result = self.command(*shell(f'ulimit -f 0; exec "{MPIEXEC}" -n 2 {REPORT}'), status=1)
        self.assertIn("ulimit -f", result.stderr)

    def test_a_bare_container(self):
        enter = self.namespaces("--mount", "--uts", "--net")
        setup = "hostname nowhere.invalid && mount --rbind /tmp /tmp && mount -o remount,bind,ro /tmp"
        if self.command(*enter, *shell(setup), status=None).returncode:
            self.skipTest("these mounts are not allowed")
        result = self.command(*enter, *shell(f'{setup} && "{MPIEXEC}" -H nowhere:2 {REPORT}'))
        self.assertEqual((sorted(result.stdout.splitlines()), result.stderr), (world(2), ""))
