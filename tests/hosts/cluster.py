"""Runs commands on test hosts, under the launchers that this machine has."""

import os
import shlex
import shutil
from pathlib import Path

from support import BUILD, MPIEXEC, LauncherTest, shell

HERE = Path(__file__).resolve().parent
WITH_HOSTS = HERE.parent.parent / "scripts/with-hosts"
ACTOR = str(BUILD / "tests/bin/hosts_actor")
SKIPPED = 77


def introductions(placement, programs=None):
    """What the actors say when their hosts are the letters of `placement`."""
    return sorted(
        f"{rank}/{len(placement)} host{' abc'.index(host)} "
        f"{placement[:rank].count(host)}/{placement.count(host)} {programs[rank] if programs else 0}"
        for rank, host in enumerate(placement)
    )


def once_heard(launcher, *program, ranks=4):
    """Holds the ranks until all have been heard: at an abort, srun drops streams that it has not taken up."""
    gate = shell('echo here; until [ -e heard ]; do sleep 0.02; done; exec "$@"')
    script = f'set -o pipefail; "$@" | {{ head -n {ranks} >/dev/null; touch heard; cat; }}'
    return ["bash", "-c", script, "once_heard", *launcher, *gate, "gate", *program]


class ClusterTest(LauncherTest):
    """`launcher` is for TUTTI_LAUNCHER, and `direct` starts ranks on the hosts a, a, b, b without mpiexec."""

    launcher = "mpiexec.hydra"
    direct = ("mpiexec.hydra", "-hosts", "host1:2,host2:2", "-n", 4)
    cluster = ()

    def setUp(self):
        super().setUp()
        if not shutil.which(self.launcher):
            self.skipTest(f"{self.launcher} is not installed")
        self.environment["TUTTI_LAUNCHER"] = self.launcher

    def on_hosts(self, *words, hosts=2, status=0, **options):
        """`status` is None for any failure."""
        result = self.command(WITH_HOSTS, hosts, *self.cluster, *words, status=None, **options)
        if result.returncode == SKIPPED:
            self.skipTest(result.stderr.strip())
        check = self.assertNotEqual if status is None else self.assertEqual
        check(result.returncode, status or 0, f"{words}:\n{result.stdout}{result.stderr}")
        return result

    def script(self, text, *words, **options):
        """The words are the script's "$@"."""
        return self.on_hosts("bash", "-ec", text, "script", *words, **options)

    def said(self, *words, **options):
        return sorted(self.on_hosts(*words, **options).stdout.splitlines())

    def handed(self, *words, **options):
        return self.said(MPIEXEC, *words, **options)


class Prterun:
    launcher = os.environ.get("PRTERUN", "prterun")
    direct = (launcher, *shlex.split("--allow-run-as-root --host host1:2,host2:2 --bind-to none -n 4"))


class Slurm:
    launcher = "srun"
    direct = ("srun", "--mpi=pmix", "-N2", "-n4")
    cluster = (HERE / "with-slurm",)


class SlurmPmi2(Slurm):
    direct = ("srun", "--mpi=pmi2", "-N2", "-n4")
