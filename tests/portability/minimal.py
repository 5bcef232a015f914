"""minimal.py BUILD: a build without the optional parts says what it left out, and refuses what needs them."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

BUILD = Path(sys.argv[1]).resolve()
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def run(command, *words, **variables):
    environment = {**os.environ, **variables}
    return subprocess.run(
        [BUILD / "bin" / command, *words], env=environment, capture_output=True, text=True, timeout=60
    )


left_out = [line for line in run("tutti", "info").stdout.splitlines() if "left out" in line]
for part in "libucx-dev", "libpmix-dev", "libdapl-dev", "libdw-dev", "gfortran":
    assert any(part in line for line in left_out), (part, left_out)

with tempfile.TemporaryDirectory() as folder:
    poisson = f"{folder}/poisson"
    run("mpicc", EXAMPLES / "poisson.c", "-o", poisson, "-lm").check_returncode()
    run("mpiexec", "-n", "3", poisson, "30").check_returncode()

    job = run("mpiexec", "-n", "1", "env", "-i", "PMIX_NAMESPACE=job", "PMIX_RANK=0", poisson)
    assert job.returncode != 0 and "PMIx" in job.stderr, job

    # Hydra forks both ranks here, and they take each other for ranks of another host.
    hydra = ["mpiexec.hydra", "-launcher", "fork", "-genv", "TUTTI_SHARE_HOSTS", "off", "-n", "2", poisson]
    job = subprocess.run(hydra, capture_output=True, text=True, timeout=60)
    assert job.returncode != 0 and "libucx-dev" in job.stderr, job
