"""A killed rank, a dead host and a cut link end the job in the stated time, with a message."""

import sys

from cluster import ACTOR, HERE, ClusterTest, Prterun, Slurm, SlurmPmi2, once_heard
from support import BUILD, MPIEXEC, shell

PEER_TIMEOUT = 3
LAUNCHER_GRACE = 6
SLACK = 10  # for a busy machine; a hang, or the default time-out, is still far longer

STRIKE = """
    strike=$1; shift
    exec 3< <("$@" </dev/null || echo failed)
    read -r <&3 && [ "$REPLY" = waiting ]
    $strike host2
    SECONDS=0
    grep -qx failed <&3
    echo $SECONDS
    while pgrep -x -r R,S,D hosts_actor >/dev/null; do sleep 0.1; done
"""


class UnderHydra(ClusterTest):
    def strike(self, how):
        job = [MPIEXEC, "--host", "host1:2,host2:2", ACTOR, "wait"]
        result = self.script(STRIKE, how, *job, variables={"TUTTI_PEER_TIMEOUT": str(PEER_TIMEOUT)})
        self.assertRegex(result.stderr, f"rank [23] on .*host2 has been silent for {PEER_TIMEOUT} s")
        self.assertLess(int(result.stdout), PEER_TIMEOUT + LAUNCHER_GRACE + SLACK)

    def test_cut_link(self):
        self.strike("cut-link")

    def test_dead_host(self):
        self.strike("kill-host")

    def test_killed_rank(self):
        result = self.on_hosts(MPIEXEC, "--host", "host1:2,host2:2", ACTOR, "die", status=None)
        self.assertRegex(result.stdout + result.stderr, "(RUNNING AT|on node|error:|rank 3 on).* host2")

    def test_exit_from_a_signal_handler(self):
        result = self.on_hosts(MPIEXEC, "--host", "host1,host2", ACTOR, "exit-in-handler", status=None)
        self.assertNotIn("silent", result.stderr)


class WhileHydraStarts(ClusterTest):
    """host3 calls in only when host1's proxy, or host2's, has ended."""

    def with_late_host(self, first_host, first_rank, late_rank, linger=0, **options):
        agent = f"""#!/bin/sh
            [ "$2" = host3 ] || exec ssh "$@"
            until ps -o stat= --ppid $PPID | grep -q Z; do sleep 0.02; done
            sleep {linger}
            exec ssh "$@"
        """
        flags = ("-launcher-exec", self.write("agent", agent, 0o755), "--host", f"{first_host},host3")
        ranks = ("-n", 1, *first_rank, ":", "-n", 1, *late_rank)
        return self.on_hosts(MPIEXEC, *flags, *ranks, hosts=3, **options)

    def test_killed_parent_of_a_rank(self):
        for host in ("host1", "host2"):
            result = self.with_late_host(host, shell("kill -9 $PPID; exec sleep 999"), [ACTOR], status=1)
            self.assertIn("could not start on one of the hosts", result.stderr)

    def test_host_that_is_just_done_early(self):
        result = self.with_late_host("host2", ["hostname"], ["hostname"], linger=2)
        self.assertEqual((result.stdout, result.stderr), ("host2\nhost3\n", ""))

    def test_proxy_that_comes_after_all_launchers_are_killed(self):
        # The agent outlives Hydra, so it must not write to Hydra's pipes. Hydra is killed first, since it
        # would die with the job's process, and its id would then be gone.
        agent = """#!/bin/sh
            exec </dev/null >/dev/null 2>&1
            job=$(ps -o ppid= $PPID)
            kill -STOP $job
            kill -9 $PPID $(ps -o ppid= $job) $job
            while [ "$(ps -o ppid= $$)" -eq $PPID ]; do sleep 0.02; done
            ssh "$@"
            touch ended
        """
        words = (MPIEXEC, "-launcher-exec", self.write("agent", agent, 0o755), "--host", "host2", ACTOR)
        self.script('! "$@"; until [ -e ended ]; do sleep 0.02; done', *words)

    def test_ranks_keep_the_users_preloads(self):
        show = shell('echo "${LD_PRELOAD-none}"')
        self.assertEqual(self.handed("--host", "host1,host2", *show), 2 * ["none"])
        variables = {"LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": "verify_asan_link_order=0"}
        self.assertEqual(self.handed("--host", "host1,host2", *show, variables=variables), 2 * ["libm.so.6"])

    def test_random_kills(self):
        words = (HERE.parent / "environment/kills.py", BUILD, 1, 6, MPIEXEC, "--host", "host1,host2")
        self.on_hosts(sys.executable, *words, variables={"KILLS_PHASE": "start-up"})


class UnderPrterun(Prterun, UnderHydra):
    test_exit_from_a_signal_handler = None
    test_dead_host = None  # to a launcher, it is the same silence


class UnderSrun(Slurm, UnderHydra):
    test_cut_link = test_exit_from_a_signal_handler = None


class LeftRunningByPmi2(SlurmPmi2, ClusterTest):
    """Without -K1, srun does nothing about a task's death."""

    def expect(self, hosts, ranks, deed, pattern):
        script = 'SECONDS=0; ! "$@" && echo $SECONDS'
        srun = (*self.direct[:2], f"-N{hosts}", f"-n{ranks}")
        result = self.script(script, *once_heard(srun, ACTOR, deed, ranks=ranks))
        self.assertRegex(result.stderr, pattern)
        self.assertLess(int(result.stdout), 2 + SLACK)

    def test_on_one_host(self):
        self.expect(1, 3, "fork-and-die", "tutti: rank 1: rank 2 on host1 died")

    def test_exit_without_finalizing(self):
        self.expect(2, 4, "exit", "tutti: .*rank 3 on .*host2.* died")

    def test_alone_on_its_host(self):
        self.expect(2, 2, "die", "tutti: rank 0: lost rank 1 on .*host2")


class LeftRunningByPmix(LeftRunningByPmi2):
    direct = Slurm.direct
