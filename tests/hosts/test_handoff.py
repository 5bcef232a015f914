"""mpiexec with several hosts."""

import os
import re
import shlex

from cluster import ACTOR, HERE, ClusterTest, Prterun, Slurm, introductions
from support import BUILD, FIXTURES, MPIEXEC, LauncherTest, shell

TWO = ("--host", "host1,host2")


class ToHydra(ClusterTest):
    tag = "[%d] "

    def test_programs_and_placement(self):
        words = shlex.split(f"--host host2:2,localhost,host2,host3 -n 2 {ACTOR} : -n 4 {ACTOR}")
        self.assertEqual(self.handed(*words, hosts=3), introductions("bbabcb", "001111"))

    def test_round_robin(self):
        words = ["--host", "host1:2,host2:2", "--map-by", "node", "-n", 5, ACTOR]
        self.assertEqual(self.handed(*words), introductions("ababa"))

    def test_words_folders_variables_and_streams(self):
        (self.folder / "in here").mkdir()
        show = shell('echo "$PMI_RANK $MPI_LOCALRANKID $(pwd) $A|$B|$0|$1|$2|$(cat)"')
        first = ["-wdir", "in here", "-x", "B=$(b) %41", *show, "", "--mca", "a \"b';"]
        lines = self.handed(
            *("-l", "--host", "host2,host1:2", "-n", 2, *first, ":", "-envnone", *show),
            variables={"A": "a b"},
            input="typed",
        )
        rest = f"{self.folder}/in here a b|$(b) %41||--mca|a \"b';|"
        expected = [f"0 0 {rest}typed", f"1 0 {rest}", f"2 1 {self.folder} ||sh|||"]
        self.assertEqual(lines, [self.tag % rank + line for rank, line in enumerate(expected)])

    def test_every_host_has_the_callers_library_path(self):
        show = shell('echo "path $LD_LIBRARY_PATH"')
        lines = self.handed("--host", "host1,host2", *show, variables={"LD_LIBRARY_PATH": "/opt/a b"})
        self.assertEqual(lines, 2 * ["path /opt/a b"])

    def test_library_swap(self):
        here = self.lines("-n", 2, FIXTURES / "launcher_linked")
        self.assertEqual(self.handed(*TWO, FIXTURES / "launcher_linked"), here)
        self.assertNotEqual(self.command(FIXTURES / "launcher_linked").stdout.strip(), here[0])

    def test_abort(self):
        self.on_hosts(MPIEXEC, *TWO, ACTOR, "abort", status=42)

    def test_time_out_leaves_nothing(self):
        script = (
            '"$@" || echo "status $?"; while pgrep -x -r R,S,D hosts_actor >/dev/null; do sleep 0.1; done'
        )
        result = self.script(script, MPIEXEC, "--timeout", 1, *TWO, ACTOR, "wait")
        self.assertIn("status 124", result.stdout)
        self.assertIn("time-out of 1 s", result.stderr)


class ToPrterun(Prterun, ToHydra):
    tag = "[1,%d]<stdout>: "

    def test_remote_shell(self):
        Details.test_remote_shell(self)


class ToSrun(Slurm, ToHydra):
    tag = "%d: "

    def setUp(self):
        super().setUp()
        del self.environment["TUTTI_LAUNCHER"]
        self.cluster = (*self.cluster, "bash", "-c", 'salloc --quiet -w "$HOSTS" "$@"', "salloc")

    def test_allocation_gives_the_hosts(self):
        self.cluster = Slurm.cluster
        self.assertEqual(self.said("salloc", "-N2", "-n5", MPIEXEC, ACTOR), introductions("aaabb"))

    def test_documented_batch_script(self):
        self.cluster = Slurm.cluster
        text = (HERE.parent.parent / "docs/clusters.md").read_text()
        self.write("job.sh", re.search(r"```sh\n(#!/bin/sh\n#SBATCH.*?)```", text, re.DOTALL)[1])
        (self.folder / "solver").symlink_to(ACTOR)
        script = 'sbatch -o out -e errors job.sh; while [ -n "$(squeue -h)" ]; do sleep 0.1; done'
        self.script(script, variables={"PATH": f"{BUILD}/bin:{os.environ['PATH']}"})
        self.assertEqual(sorted((self.folder / "out").read_text().splitlines()), introductions("aaaabbbb"))


class Details(ClusterTest):
    def test_a_rank_that_fails_before_it_joins(self):
        result = self.on_hosts(MPIEXEC, *TWO, "-n", 1, *shell("kill -9 $$"), ":", "-n", 1, ACTOR, status=137)
        self.assertIn("rank 0 on host1 was killed by signal 9", result.stderr)
        result = self.on_hosts(MPIEXEC, *TWO, "-n", 1, ACTOR, ":", "-n", 1, *shell("exit 3"), status=3)
        self.assertIn("rank 1 on host2 exited with status 3", result.stderr)

    def test_a_late_failure_lets_the_others_finish(self):
        others = shell(f'"{ACTOR}"; sleep 0.2; echo finished')
        words = ["-n", 1, *shell(f'"{ACTOR}"; exit 4'), ":", "-n", 1, *others]
        self.assertIn("finished", self.on_hosts(MPIEXEC, *TWO, *words, status=4).stdout)

    def test_a_host_that_cannot_be_reached_ends_the_job(self):
        result = self.on_hosts(MPIEXEC, "--host", "host1,host9", ACTOR, status=1)
        self.assertIn("could not start on one of the hosts", result.stderr)

    def test_remote_shell(self):
        agent = self.write("agent", f'#!/bin/sh\necho used >"{self.folder}/log"\nexec ssh "$@"\n', 0o755)
        for flag in (["-launcher-exec"], ["--mca", "plm_rsh_agent"]):
            self.assertEqual(self.handed(*flag, agent, *TWO, "hostname"), ["host1", "host2"])
            (self.folder / "log").unlink()

    def test_binding_counts_within_a_host(self):
        flags = ["--bind-to", "hwthread", "-ppn", 2]
        show = ["grep", "Cpus_allowed_list", "/proc/self/status"]
        self.assertEqual(self.handed(*flags, *TWO, *show), sorted(self.lines(*flags, *show) * 2))

    def test_missing_program(self):
        result = self.on_hosts(MPIEXEC, "--host", "host2", "nothing", status=127)
        self.assertIn("rank 0 on host2: cannot run nothing", result.stderr)

    def test_ranks_on_this_host_need_no_launcher(self):
        words = ["--host", "host1:2,host2:2", "-n", 2, ACTOR]
        self.assertEqual(self.handed(*words, variables={"TUTTI_LAUNCHER": "/no/hydra"}), introductions("aa"))


class Seating(LauncherTest):
    """Nothing is started here, and the only launcher on PATH is a stand-in."""

    def setUp(self):
        super().setUp()
        self.write("bin/mpiexec.hydra", "#!/bin/sh\nexit 99\n", 0o755)
        self.environment |= {"PATH": str(self.folder / "bin"), "TUTTI_LAUNCHER": ""}

    def seats(self, line, **options):
        result = self.mpiexec("--do-not-launch", "--report-bindings", *line.split(), **options)
        return "".join(re.findall(r"runs on node-(\w)", result.stderr))

    def test_flags(self):
        for line, placement in (
            ("-H a,b p", "ab"),
            ("-H a:2,b:3 p", "aabbb"),
            ("-H a:2 -H b -n 7 p", "aabaaba"),
            ("-H a,b,a -ppn 2 p", "aabb"),
            ("-H a:9,b:9 --map-by ppr:3:node -n 5 p", "aaabb"),
            ("-H a:3,b,c:2 --map-by node p", "abcaca"),
            ("-H a:2,b:2 -bynode -n 3 p", "aba"),
            ("-H a:2,b:2 -n 1 p : -n 2 q", "aab"),
            ("-H a -n 2 p : -H b:2,c q : -n 1 r", "aabbca"),
        ):
            self.assertEqual(self.seats(re.sub(r"(?<=[ ,])([abc])\b", r"node-\1", line)), placement, line)

    def test_files(self):
        for text in (
            "node-a slots=2\nnode-b slots=1 max_slots=4\n",
            "node-a:2 user=me\nnode-b",
            "node-a\nnode-a\nnode-b\n",
            "\ufeff# mine\r\n\r\n me@node-a\tSLOTS = 2 # two\r\nnode-b:1\r\n",
        ):
            self.assertEqual(self.seats(f"-f {self.write('hosts', text)} p"), "aab", text)
        for line in ("-f hosts -H node-b -n 2 p", "-H node-b -f hosts -n 2 p"):
            self.assertEqual(self.seats(line), "bb", line)

    def test_allocation(self):
        self.write("bin/scontrol", "#!/bin/sh\nprintf 'node-%s\\n' a b c\n", 0o755)
        slurm = {"SLURM_JOB_ID": "1", "SLURM_JOB_NODELIST": "node-[a-c]", "SLURM_TASKS_PER_NODE": "2(x2),3"}
        self.assertEqual(self.seats("p", variables=slurm), "aabbccc")
        self.assertEqual(self.seats("-N 1 p", variables=slurm), "abc")
        slurm |= {"SLURM_JOB_NODELIST": "alias", "SLURMD_NODENAME": "alias", "SLURM_TASKS_PER_NODE": "3"}
        self.assertEqual(self.lines("/bin/echo", "here", variables=slurm), ["here"] * 3)

    def test_refusals(self):
        job = ["--do-not-launch", "-H", "node-a,node-b", "p"]
        self.assert_fails(["--stdin", 1, *job], 2, "Hydra gives standard input only to rank 0")
        self.assert_fails(["-n", 9000, *job], 2, "at most 4096 ranks, and node-a")
        self.assert_fails(job, 2, "takes srun, prterun, hydra", variables={"TUTTI_LAUNCHER": "qsub"})
        self.assert_fails(job, 127, "no such launcher", variables={"TUTTI_LAUNCHER": "SRUN"})

    def test_never_to_itself(self):
        job, hydra = ["-H", "node-a,node-b", "p"], self.folder / "bin/mpiexec.hydra"
        self.write(hydra, f'#!/bin/sh\nexec "{MPIEXEC}" "$@"\n', 0o755)
        self.assertIn("is Tutti's own mpiexec", self.mpiexec(*job, status=1).stderr)
        hydra.unlink()
        hydra.symlink_to(MPIEXEC)
        self.assert_fails(job, 127, "Install Hydra .* or PRRTE")
