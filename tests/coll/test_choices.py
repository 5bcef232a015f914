"""Forces every algorithm that `tutti info` lists, and checks how settings steer the choice."""

import os
import re
import subprocess
import unittest
import unittest.mock

from support import BUILD

CHOICE = re.compile(r"(\w+) on (\d+) ranks: (\w+)/(\w+)$", re.MULTILINE)
LEVEL = re.compile(r"(\d+) ranks lie in (\d+) (.*)$", re.MULTILINE)

# CPUs 0 to 3 share an L3 cache, and 0 to 7 a NUMA node.
LARGE_HOST = {
    "HWLOC_SYNTHETIC": "package:2 numa:1 l3:2 core:4 pu:1",
    "HWLOC_THISSYSTEM": "1",
    "TUTTI_COLL_HIER_DOMAIN_RANKS": "1",
}
IN_ORDER = [0, 1, 4, 5, 6, 8, 9, 12, 13]
DEALT = [0, 8, 4, 12, 1, 9, 5, 2, -1]


def launch(ranks, program, *arguments, **settings):
    """`ranks` is a number, or the ranks' CPUs on the large host."""
    environment = {}
    if isinstance(ranks, list):
        environment = {**LARGE_HOST, "SEATS": " ".join(map(str, ranks))}
        ranks = len(ranks)
    environment |= {f"TUTTI_{name}": str(value) for name, value in settings.items()}
    return subprocess.run(
        [
            BUILD / "bin/mpiexec",
            "--timeout",
            "40",
            "-n",
            str(ranks),
            BUILD / "tests/bin" / program,
            *arguments,
        ],
        env={**os.environ, "TUTTI_VERBOSE": "1", **environment},
        capture_output=True,
        text=True,
        check=False,
    )


def listed_algorithms():
    """Triples of provider, kind and algorithm."""
    text = subprocess.run([BUILD / "bin/tutti", "info"], capture_output=True, text=True, check=True).stdout
    rows = text.split("\nCollectives")[1].split("\n\n")[0].splitlines()[1:]
    triples = []
    for row in rows:
        words = row.split()
        if not row.startswith("   "):
            provider = words.pop(0)
        triples += [(provider, words[0], name) for name in words[1:]]
    return triples


class Case(unittest.TestCase):
    def choices(self, *command, **settings):
        """Runs a job that must succeed, and returns its choices: kind, ranks, provider, algorithm."""
        job = launch(*command, **settings)
        complaints = [line for line in job.stderr.splitlines() if not CHOICE.search(line)]
        self.assertEqual(job.returncode, 0, "\n".join(complaints))
        return [(kind, int(ranks), *rest) for kind, ranks, *rest in CHOICE.findall(job.stderr)]


class EveryAlgorithm(Case):
    def check(self, provider, kind, name):
        forced = f"{kind}={name}"
        if kind == "neighbor":
            jobs = [(ranks, "coll_neighbors") for ranks in range(1, 10)]
        else:
            sides = "two_sided" if name == "two_sided" else "one_sided"
            jobs = [
                (ranks, "coll_reference", kind, sides) for ranks in ([1] if provider == "self" else [2, 9])
            ]
        if provider == "hier":
            for seats in IN_ORDER, DEALT:
                ran = self.choices(seats, "coll_reference", kind, "one_sided", ALGORITHMS=forced)
                self.assertIn((kind, 9, provider, name), ran)
            return
        ran = {choice for job in jobs for choice in self.choices(*job, ALGORITHMS=forced)}
        sizes = {"self": [1], "shm": range(2, 10)}.get(provider, range(1, 9 if name == "two_sided" else 10))
        self.assertLessEqual({(kind, size, provider, name) for size in sizes}, ran)
        if kind in ("reduce", "allreduce") and provider != "self" and name != "two_sided":
            self.assertIn((kind, 6, provider, name), self.choices(6, "coll_bits", ALGORITHMS=forced))

    def test_against_the_reference(self):
        algorithms = listed_algorithms()
        self.assertLessEqual({"self", "hier", "shm", "p2p"}, {provider for provider, _, _ in algorithms})
        for algorithm in algorithms:
            with self.subTest(algorithm):
                self.check(*algorithm)


class Settings(Case):
    def providers(self, kind, ranks=3, **settings):
        return [choice[2] for choice in self.choices(ranks, "coll_once", **settings) if choice[0] == kind]

    def test_the_highest_provider_that_accepts_serves(self):
        self.assertEqual(self.providers("allreduce", ranks=1), ["self"])
        self.assertEqual(self.providers("allreduce"), ["shm"])

    def test_a_kind_that_a_provider_lacks_goes_to_the_next(self):
        self.assertEqual(self.providers("gather"), ["p2p"])

    def test_a_call_that_a_provider_cannot_serve_falls_through(self):
        self.assertEqual(self.providers("alltoall"), ["shm", "p2p"])
        self.assertEqual(self.providers("alltoall", ALGORITHMS="alltoall=pages"), ["shm", "p2p"])

    def test_off(self):
        self.assertEqual(self.providers("allreduce", COLL_SHM="off"), ["p2p"])
        self.assertEqual(self.providers("allreduce", ranks=1, COLL_SELF="off"), ["p2p"])

    def test_priority(self):
        self.assertEqual(self.providers("allreduce", COLL_P2P_PRIORITY=70), ["p2p"])
        self.assertEqual(self.providers("allreduce", COLL_SHM_PRIORITY=5), ["p2p"])
        self.assertEqual(self.providers("allreduce", ranks=1, COLL_P2P_PRIORITY=70), ["self"])

    def test_fewest_ranks(self):
        self.assertEqual(self.providers("allreduce", COLL_SHM_MIN_RANKS=3), ["shm"])
        self.assertEqual(self.providers("allreduce", COLL_SHM_MIN_RANKS=4), ["p2p"])

    def test_a_named_algorithm_comes_before_all_providers(self):
        self.assertEqual(
            self.providers("allreduce", ALGORITHMS="bcast=binomial,allreduce=rabenseifner"), ["p2p"]
        )

    def test_algorithms_that_start_others_may_all_be_named_at_once(self):
        forced = (
            "allgather=gather_then_bcast,allgatherv=gather_then_bcast,bcast=scatter_allgather,"
            "allreduce=reduce_then_bcast,reduce_scatter=reduce_then_scatter,reduce=rabenseifner"
        )
        ran = self.choices(4, "coll_reference", "all", ALGORITHMS=forced)
        self.assertIn(("allgather", 4, "p2p", "gather_then_bcast"), ran)

    def refusal(self, **settings):
        job = launch(2, "coll_once", **settings)
        self.assertNotEqual(job.returncode, 0)
        return job.stderr

    def test_a_call_that_nobody_serves_is_an_error(self):
        self.assertRegex(self.refusal(COLL_P2P="off"), "MPI_Gather.*provider")

    def test_a_mistake_says_what_there_is(self):
        self.assertRegex(self.refusal(ALGORITHMS="allreduce=quickest"), "quickest.*rabenseifner")
        self.assertRegex(self.refusal(ALGORITHMS="broadcast=binomial"), "broadcast.*bcast")


class Domains(Case):
    def levels(self, seats, **settings):
        job = launch(seats, "coll_once", **settings)
        self.assertEqual(job.returncode, 0, job.stderr)
        return sorted((int(ranks), int(parts), name) for ranks, parts, name in LEVEL.findall(job.stderr))

    def provider(self, seats, **settings):
        return self.choices(seats, "coll_once", **settings)[0][2]

    def test_numa_nodes_and_then_their_caches(self):
        self.assertEqual(
            self.levels(IN_ORDER), [(4, 2, "L3 caches"), (5, 2, "L3 caches"), (9, 2, "NUMA nodes")]
        )

    def test_a_level_that_parts_nobody_or_everybody_is_left_out(self):
        self.assertEqual(self.levels([0, 4, 1, 5]), [(4, 2, "L3 caches")])
        self.assertEqual(self.levels([0, 4, 8, 12]), [(4, 2, "NUMA nodes")])
        self.assertEqual(self.provider([0, 1, 2]), "shm")
        self.assertEqual(self.provider([0, 8]), "shm")

    def test_a_small_host_never_loads_hwloc(self):
        for fewest, loads in (32, False), (1, True):
            with unittest.mock.patch.dict(os.environ, LD_DEBUG="files"):
                job = launch([0, 1, 4, 5], "coll_once", COLL_HIER_DOMAIN_RANKS=fewest)
            self.assertEqual("libhwloc" in job.stderr, loads)

    def test_settings(self):
        seats = [0, 1, 4, 5]
        self.assertEqual(self.provider(seats), "hier")
        self.assertEqual(self.provider(seats, COLL_HIER="off"), "shm")
        self.assertEqual(self.provider(seats, COLL_HIER_PRIORITY=50), "shm")
        self.assertEqual(self.provider(seats, COLL_HIER_MIN_RANKS=5), "shm")

    def test_sequences(self):
        self.choices(DEALT[:7], "coll_sequences", "300")
        self.choices(IN_ORDER[:7], "coll_sequences", "100", COLL_SHM="off", EAGER_LIMIT=0)

    def test_same_bits(self):
        self.choices(DEALT[:6], "coll_bits", ALGORITHMS="reduce=levels,allreduce=levels")
