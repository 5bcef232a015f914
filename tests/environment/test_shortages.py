"""A job that runs short of something says what, and ends. It never crashes, hangs or blames a peer.

With EVERY_STEP set, the sweeps are fine enough for each allocation in turn to be the one that fails.
"""

import itertools
import os
import resource

from support import ACTOR, BUILD, MPIEXEC, TIMED_OUT, LauncherTest, shell

TOUR = BUILD / "tests/bin/environment_tour"
STOPS = ["messages", "collectives", "windows", "file", "symmetric", "spawn"]
SCARCITY = BUILD / "tests/fixtures/libenvironment_scarcity.so"
KIB, MIB = 1 << 10, 1 << 20
UNUSED_USER = 2_000_000 + os.getpid()

# The program's own word on a null pointer; or the status with which the loader gives up, before any code of
# ours has run. Its words depend on which of its allocations fails, and so on the build.
NO_MEMORY = "shmem_malloc found no memory|exited with status 127"

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def step(coarse, fine):
    return fine if os.environ.get("EVERY_STEP") else coarse


def job(ranks, *prefix, stops=STOPS):
    return [MPIEXEC, "--timeout", 40, "-n", ranks, *prefix, TOUR, *stops]


class ShortageTest(LauncherTest):
    def setUp(self):
        super().setUp()
        self.environment["TUTTI_FILE_SYNC_ON_CLOSE"] = "off"
        self.folder.chmod(0o777)
        self.write("data", "", 0o666)

    def runs_or_explains(self, command, cause):
        """Returns whether it ran."""
        result = self.command(*command, status=None)
        told = f"{' '.join(map(str, command))}: status {result.returncode}\n{result.stderr}"
        if result.returncode == 0:
            self.assertEqual((result.stdout, result.stderr), ("started\nfinalizing\nok\n", ""), told)
        else:
            self.assertTrue(0 < result.returncode < 128 and result.returncode != TIMED_OUT, told)
            self.assertRegex(result.stderr, cause, told)
        return result.returncode == 0


class Limits(ShortageTest):
    def sweep(self, option, limits, cause, make_command):
        """Raises the limit until it is enough."""
        for index, limit in enumerate(limits):
            if self.runs_or_explains(make_command("prlimit", f"--{option}={limit}"), cause):
                self.assertGreater(index, 0, "the first limit was too high to tell anything")
                return
        self.fail("no limit was enough")

    def sweep_job(self, option, limits, cause):
        self.sweep(option, limits, cause, lambda *limit: [*limit, *job(3)])

    def test_open_files_of_ranks(self):
        self.sweep("nofile", range(4, 40), "Too many open files|ulimit -n", lambda *limit: job(3, *limit))

    def test_open_files_of_the_launcher(self):
        self.sweep_job("nofile", range(4, 60, step(5, 1)), "Too many open files|ulimit -H?n")

    def test_open_files_without_a_launcher(self):
        cause = "Too many open files|ulimit -H?n"
        self.sweep("nofile", range(4, 60, step(4, 1)), cause, lambda *limit: [*limit, TOUR, *STOPS])

    def test_address_space(self):
        self.sweep_job("as", range(32 * MIB, 512 * MIB, step(9 * MIB, 128 * KIB)), f"ulimit -v|{NO_MEMORY}")

    def test_data(self):
        cause = f"ulimit (-v and )?-d|{NO_MEMORY}"
        self.sweep_job("data", range(32 * MIB, 256 * MIB, step(5 * MIB, 64 * KIB)), cause)

    def test_file_size(self):
        self.sweep_job("fsize", range(0, 256 * MIB, step(10 * MIB, 256 * KIB)), f"ulimit -f|{NO_MEMORY}")

    def test_processes(self):
        """The limit counts all of a user's processes and spares root, so each run has a user of its own."""
        users = itertools.count(UNUSED_USER * 64)

        def as_stranger(*command):
            return ["setpriv", f"--reuid={next(users)}", "--regid=65534", "--clear-groups", *command]

        if self.command(*as_stranger(TOUR), status=None).returncode != 0:
            self.skipTest("the build cannot be run as another user")
        limits = range(1, 40, step(2, 1))
        self.sweep("nproc", limits, "ulimit (-n and )?-u", lambda *limit: as_stranger(*limit, *job(3)))


class Allocations(ShortageTest):
    def fail_each(self, name, make_command):
        mark = self.folder / "failed"
        for call in itertools.count(1, step(37, 1)):
            scarce = ["env", f"LD_PRELOAD={SCARCITY}", f"FAIL_IN={name}", f"FAIL_AT={call}"]
            has_run = self.runs_or_explains(make_command(*scarce), "memory|ulimit")
            if not mark.exists():
                self.assertTrue(has_run and call > 1)
                return
            mark.unlink()

    def test_in_one_rank(self):
        stops = STOPS[1:]  # the messages' thousands of allocations are all alike
        other = [":", "-n", 1, TOUR, *stops]
        self.fail_each(TOUR.name, lambda *scarce: job(1, *scarce, stops=stops) + other)

    def test_in_the_launcher(self):
        self.fail_each("mpiexec", lambda *scarce: [*scarce, *job(2, stops=["spawn"])])


class Kernel(ShortageTest):
    """What the kernel says of memory is played by files, in a mount namespace."""

    def pretending(self, files):
        mounts = "".join(f"mount --bind '{self.folder / own}' {real} && " for real, own in files.items())
        prefix = [*self.namespaces("--mount"), *shell(f'{mounts}exec "$@"'), "sh"]
        if self.command(*prefix, "true", status=None).returncode != 0:
            self.skipTest("these mounts are not allowed")
        return prefix

    def in_cgroup(self, limit, kills=0):
        """Both versions' files, at the top, where a container sees its own."""
        (self.folder / "cgroup").mkdir(exist_ok=True)
        for name in "memory.max", "memory/memory.limit_in_bytes":
            self.write(f"cgroup/{name}", f"{limit}\n")
        for name in "memory.events", "memory/memory.oom_control":
            self.write(f"cgroup/{name}", f"oom_kill_disable 0\noom_kill {kills}\n")
        return self.pretending({"/sys/fs/cgroup": "cgroup"})

    def allocate(self, prefix):
        """A rank asks for 64 MiB."""
        return self.command(*prefix, MPIEXEC, "-n", 1, ACTOR, "allocate", 0, 64 * MIB, status=None)

    def test_a_cgroups_limit(self):
        self.assertRegex(self.allocate(self.in_cgroup(32 * MIB)).stderr, "the cgroup has 32 MiB free")
        self.assertEqual(self.allocate(self.in_cgroup(128 * MIB)).returncode, 0)

    def test_a_host_that_does_not_overcommit(self):
        self.write("meminfo", "MemAvailable: 999999 kB\nCommitLimit: 40960 kB\nCommitted_AS: 8192 kB\n")
        files = {"/proc/meminfo": "meminfo", "/proc/sys/vm/overcommit_memory": "mode"}
        self.write("mode", "2\n")
        self.assertRegex(self.allocate(self.pretending(files)).stderr, "the host has 32 MiB free")
        self.write("mode", "0\n")
        self.assertEqual(self.allocate(self.pretending(files)).returncode, 0)

    def test_the_out_of_memory_killer_is_named(self):
        for kills, number, is_named in (1, 9, True), (0, 9, False), (1, 15, False):
            killed = [MPIEXEC, "-n", 2, ACTOR, "raise", 1, number]
            result = self.command(*self.in_cgroup(1024 * MIB, kills), *killed, status=128 + number)
            self.assertEqual("lack of memory" in result.stderr, is_named, result.stderr)
