"""Where ranks run: on this machine, and as planned for a larger one that hwloc makes up."""

import os
import re
from pathlib import Path

from support import ACTOR, PYTHON, LauncherTest

CPUS = sorted(os.sched_getaffinity(0))
MASK = [*PYTHON, "import os; print(os.environ['PMI_RANK'], sorted(os.sched_getaffinity(0)))"]


def within(cpus):
    return {"preexec_fn": lambda: os.sched_setaffinity(0, cpus)}


class ThisMachine(LauncherTest):
    def test_by_default_no_rank_is_confined(self):
        for ranks in (1, 2, 5):
            self.assertEqual(self.lines("-n", ranks, *MASK), [f"{rank} {CPUS}" for rank in range(ranks)])

    def test_nor_is_it_after_joining(self):
        lines = self.lines("-n", 2, ACTOR, "system", "all", "env -i nproc", **within(CPUS[:2]))
        self.assertEqual(lines, [str(len(CPUS[:2]))] * 2)

    def test_a_full_machine_is_dealt_evenly_and_keeps_neighbours_together(self):
        cpus = CPUS[:4]
        report = self.mpiexec("--report-bindings", "-n", 3 * len(cpus), "true", **within(cpus)).stderr
        homes = list(map(int, re.findall(r"starts on CPU (\d+)", report)))
        self.assertEqual(sorted(homes), sorted(cpus * 3))
        self.assertEqual(homes[::3], homes[2::3])

    def test_a_lone_rank_is_left_to_the_kernel(self):
        self.assertRegex(self.mpiexec("--report-bindings", "-n", 1, "true").stderr, "not bound: it may use")

    def test_the_default_count(self):
        cpus = CPUS[:2]
        siblings = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
        cores = {Path(siblings.format(cpu)).read_text() for cpu in cpus}
        self.assertIn(len(self.lines("echo", **within(cpus))), {len(cores), 1})  # 1 under a CPU quota
        self.assertEqual(len(self.lines("echo", **within(CPUS[-1:]))), 1)

    def test_binding_stays_within_the_inherited_mask(self):
        for cpus in (CPUS[:2], CPUS[-1:]):
            lines = self.lines("--bind-to", "hwthread", "-n", 2, *MASK, **within(cpus))
            self.assertEqual({line[2:] for line in lines}, {f"[{cpu}]" for cpu in cpus})

    def test_a_cpu_list(self):
        self.assertEqual(self.lines("--cpu-list", CPUS[-1], *MASK), [f"0 {CPUS[-1:]}"])

    def test_refusals(self):
        self.assert_fails(["--bind-to", "cor", "true"], 2, '--bind-to takes .*"cor"')
        self.assert_fails(["--map-by", "core:PE=0", "true"], 2, "PE takes")
        self.assert_fails(["--map-by", "core:fast", "true"], 2, '"fast"')
        self.assert_fails(["--cpu-list", "8000", "true"], 2, "none of the listed CPUs")
        self.assert_fails(["--cpu-list", "all", "true"], 2, "looks like")


class LargerMachine(LauncherTest):
    def test_policies(self):
        topology = {"HWLOC_SYNTHETIC": "package:2 [numa] l3:1 core:4 pu:2"}
        for flags, expected in (
            ("-n 3 --bind-to core", "0-1 2-3 4-5"),
            ("-n 3 --bind-to hwthread", "0 1 2"),
            ("-n 3 --bind-to socket", "0-7 8-15 0-7"),
            ("-n 3 --map-by NUMA", "0-7 8-15 0-7"),
            ("-n 3 --map-by core --bind-to hwthread", "0 2 4"),
            ("-n 5 --map-by core --bind-to l3cache", "0-7 0-7 0-7 0-7 8-15"),
            ("-n 4 --map-by socket --bind-to core:overload-allowed", "0-1 8-9 2-3 10-11"),
            ("-n 3 --map-by socket:PE=2", "0-3 8-11 4-7"),
            ("-n 2 --map-by node:pe=3 --use-hwthread-cpus", "0-2 3-5"),
            ("--map-by slot:PE=4", "0-7 8-15"),
            ("--map-by ppr:2:socket --bind-to core", "0-1 2-3 8-9 10-11"),
            ("-n 2 -bind-to core:2", "0-3 4-7"),
            ("-n 2 --cpu-list 4-7 -bind-to-core", "4-5 6-7"),
        ):
            result = self.mpiexec(
                *flags.split(), "--report-bindings", "--do-not-launch", "false", variables=topology
            )
            self.assertEqual(re.findall(r"is bound to CPUs (\S+)", result.stderr), expected.split(), flags)
        self.assert_fails(["--bind-to", "l2cache", "true"], 2, "no such level", variables=topology)
