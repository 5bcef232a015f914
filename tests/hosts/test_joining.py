"""Jobs that another launcher starts by itself."""

import os
import socket
import subprocess
import threading

from cluster import ACTOR, ClusterTest, Prterun, Slurm, SlurmPmi2, introductions, once_heard
from support import BUILD, PATIENCE, LauncherTest, shell

ONE_HOST = ("mpiexec.hydra", "-hosts", "host2", "-n", 3)


class UnderHydra(ClusterTest):
    abort_status = 42

    def test_placement(self):
        self.assertEqual(self.said(*self.direct, ACTOR), introductions("aabb"))

    def test_only_traffic_between_hosts_crosses_the_link(self):
        size = 8 << 20
        script = f'for to in 1 2; do "$@" send $to {size}; link-counts host2; done'
        near, far = (
            int(line.split()[0]) for line in self.script(script, *self.direct, ACTOR).stdout.splitlines()
        )
        self.assertLess(near, size / 8)
        self.assertGreater(far - near, size)

    def test_abort(self):
        result = self.on_hosts(*once_heard(self.direct, ACTOR, "abort"), status=self.abort_status)
        self.assertRegex(result.stderr, "rank 3: MPI_Abort.* 42")

    def test_sessions_stop_and_start_again(self):
        self.assertEqual(self.said(*self.direct, ACTOR, "sessions", "idle", "talk", "talk"), ["4"] * 8)

    def test_a_host_may_leave_at_once(self):
        self.assertEqual(self.said(*self.direct, ACTOR, "sessions", "idle"), [])

    def test_children_run_alone(self):
        alone = sorted(f"0/1 host{host} 0/1 0" for host in "1122")
        self.assertEqual(self.said(*self.direct, ACTOR, "run", ACTOR), alone)

    def test_a_second_program_is_refused(self):
        result = self.on_hosts(*once_heard(self.direct, *shell(f'"{ACTOR}" && "{ACTOR}"')), status=None)
        self.assertIn("Start each MPI program as a job of its own", result.stderr)

    def test_settings_must_agree(self):
        differ = shell(f'[ "$(hostname)" = host1 ] || export TUTTI_COLL_SHM=off; exec "{ACTOR}"')
        result = self.on_hosts(*once_heard(self.direct, *differ), status=None)
        self.assertRegex(result.stderr, "rank [23]: .*settings.* differ from rank 0's")


class UnderPrterun(Prterun, UnderHydra):
    def test_missing_library(self):
        words = ["env", "TUTTI_PMIX_LIBRARY=libnothing.so", ACTOR]
        result = self.on_hosts(*self.direct, *words, status=None)
        self.assertRegex(result.stderr, "speaks PMIx, but .*libnothing.so.*Install libpmix")
        self.assertEqual(result.stdout, "")


class UnderSlurmPmix(Slurm, UnderHydra):
    pass


class UnderSlurmPmi2(SlurmPmi2, UnderHydra):
    abort_status = None  # Slurm drops it

    def test_round_robin(self):
        self.assertEqual(
            self.said("srun", "--mpi=pmi2", "-N2", "-n5", "-m", "cyclic", ACTOR), introductions("ababa")
        )

    def test_no_wire(self):
        result = self.on_hosts("srun", "--mpi=none", "-N2", ACTOR, status=1)
        self.assertIn("Use srun --mpi=pmix", result.stderr)
        self.assertEqual(result.stdout, "")


class Surroundings(ClusterTest):
    def test_one_host_has_no_network(self):
        self.assertEqual(self.said(*ONE_HOST, ACTOR, "network"), ["network sockets: 0, UCX: 0"] * 3)
        for line in self.said(*self.direct, ACTOR, "network"):
            self.assertRegex(line, "network sockets: [1-9][0-9]*, UCX: 1")

    def test_cpus_are_the_union_of_the_ranks(self):
        cpus = sorted(os.sched_getaffinity(0))
        if len(cpus) < 2:
            self.skipTest("this needs two CPUs")
        for second, count in ((cpus[0], 1), (cpus[1], 2)):
            words = ["taskset", "-c", cpus[0], ACTOR, ":", "-n", 1, "taskset", "-c", second, ACTOR]
            result = self.on_hosts("mpiexec.hydra", "-n", 1, *words, variables={"TUTTI_VERBOSE": "1"})
            self.assertIn(f"2 ranks on {count} CPUs", result.stderr)

    def test_ranks_in_separate_containers(self):
        apart = [*ONE_HOST, *shell(f'exec on-host host$((PMI_RANK % 2 + 1)) "{ACTOR}"')]
        self.assertIn("TUTTI_SHARE_HOSTS=off", self.on_hosts(*apart, status=1).stderr)
        self.assertEqual(
            self.said(*apart, variables={"TUTTI_SHARE_HOSTS": "off"}),
            ["0/3 host1 0/1 0", "1/3 host2 0/1 0", "2/3 host1 0/1 0"],
        )

    def test_a_closed_descriptor_is_not_a_job_of_one(self):
        result = self.on_hosts(*self.direct, "bash", "-c", f'exec "{ACTOR}" {{PMI_FD}}>&-', status=None)
        self.assertIn("has closed that descriptor", result.stderr)
        self.assertNotIn("0/1", result.stdout)

    def test_a_late_rank_is_remarked_on(self):
        late = shell(
            f'[ "$PMI_RANK" != 0 ] || until grep -q "still waiting" log; do sleep 0.1; done; exec "{ACTOR}"'
        )
        lines = self.script('"$@" 2>log', *ONE_HOST, *late, variables={"TUTTI_PEER_TIMEOUT": "2"}).stdout
        self.assertEqual(sorted(lines.splitlines()), introductions("bbb"))
        self.assertRegex(
            (self.folder / "log").read_text(), "rank 1: still waiting, after 2 s, for all 3 ranks"
        )

    def test_dat_needs_no_other_rank(self):
        program = BUILD / "tests/bin/dat_forked"
        if not program.exists():
            self.skipTest("DAT was left out")
        first_only = shell(f'[ "$PMI_RANK" != 0 ] || exec env -u HOSTS "{program}" objects 2')
        self.on_hosts(
            *self.direct, *first_only, variables={"DAT_OVERRIDE": str(BUILD / "etc/tutti/dat.conf")}
        )


class WithoutMapping(LauncherTest):
    """A launcher of a few lines, for what the real ones do only with thousands of ranks, or never."""

    def serve(self, link, store, fence):
        with link, link.makefile("r") as requests:
            for line in requests:
                words = dict(word.split("=", 1) for word in line.split())
                answer = "rc=0 kvsname=job"
                if words["cmd"] == "put":
                    store[words["key"]] = words["value"]
                elif words["cmd"] == "get":
                    answer = (
                        f"value={store[words['key']]}  rc=0" if words["key"] in store else "rc=1 msg=none"
                    )
                elif words["cmd"] == "barrier_in":
                    fence.wait(PATIENCE)
                link.sendall(f"cmd=reply {answer}\n".encode())

    def test_ranks_tell_their_hosts(self):
        for mapping in (None, "(vector,(0,1,0))", "(vector)", "(vector,(7,1,2))"):
            store = {"PMI_process_mapping": mapping} if mapping else {}
            fence, ranks = threading.Barrier(3), []
            for rank in range(3):
                ours, theirs = socket.socketpair()
                threading.Thread(target=self.serve, args=(ours, store, fence), daemon=True).start()
                variables = {"PMI_FD": str(theirs.fileno()), "PMI_RANK": str(rank), "PMI_SIZE": "3"}
                with theirs:
                    options = {"env": self.environment | variables, "pass_fds": [theirs.fileno()]}
                    ranks.append(subprocess.Popen([ACTOR], stdout=subprocess.PIPE, text=True, **options))
                self.addCleanup(ranks[-1].kill)
            for rank, process in enumerate(ranks):
                self.assertRegex(process.communicate(timeout=PATIENCE)[0], rf"^{rank}/3 \S+ {rank}/3 0\n$")
                self.assertEqual(process.returncode, 0)
