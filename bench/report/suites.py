"""Other people's programs: how each is started, what its right result is, and where its figures stand."""

from __future__ import annotations

import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cases import BENCH
from job import JobError
from programs import conda_prefix

Figures = Iterator[tuple[str, float]]  # a case's name less the program's, and microseconds

IMB_SIZES = "8\n262144\n"
OSU_SIZES = "8:65536:8192"  # from, to and the factor, whose product with a size must fit an int
HPCC_ORDER, HPCC_RING_BYTES = 600, 2_000_000
ATOMS, ENERGY_DRIFT = 108, 0.01


@dataclass(frozen=True)
class Suite:
    find: Callable[[], object]  # the binary; one from conda-forge gets installed
    arguments: str
    read: Callable[[str, Path], Figures]  # from its output and its folder; raises JobError if they are wrong
    write_input: Callable[[Path], object] = lambda folder: None
    validation: str = (
        ""  # the arguments for a run that checks the data, where checking would spoil the timing
    )


def expect(is_right: object, complaint: str) -> None:
    if not is_right:
        raise JobError(complaint)


def write_imb_sizes(folder: Path) -> None:
    (folder / "sizes").write_text(IMB_SIZES)


def read_imb(output: str, folder: Path) -> Figures:
    """The released binary has no check of its data, so it need only finish."""
    expect("All processes entering MPI_Finalize" in output, "it did not finish")
    for section in output.split("# Benchmarking ")[1:]:
        heads, *lines = (
            line.split() for line in section.splitlines() if line.startswith("  ") or "usec" in line
        )
        for row in (dict(zip(heads, map(float, line))) for line in lines):
            name = section.split()[0].lower() + (f"/{row['#bytes']:.0f}" if "#bytes" in row else "")
            if "t[usec]" in row:  # the rate has more digits than the time
                yield name, row["#bytes"] / row["Mbytes/sec"] if row["Mbytes/sec"] > 10 else row["t[usec]"]
            else:
                yield name, row["t_max[usec]"]


def read_osu(output: str, folder: Path) -> Figures:
    rows = re.findall(r"^(\d+) +([\d.]+)(.*)$", output, re.MULTILINE)
    expect(len(rows) == 2, "it did not reach its last size")
    expect("Validation" not in output or all("Pass" in rest for _, _, rest in rows), "wrong data")
    for size, figure, _ in rows:
        expect(float(figure), "its figure is 0")
        yield size, int(size) / float(figure) if "MB/s" in output else float(figure)


def osu(path: str, iterations: str) -> Suite:
    return Suite(
        lambda: conda_prefix("mvapich") / "libexec/osu-micro-benchmarks/mpi" / path,
        f"-m {OSU_SIZES} {iterations}",
        read_osu,
        validation=f"-m {OSU_SIZES} -i 2 -x 1 -c -u 1",
    )


def write_hpcc_input(folder: Path) -> None:
    text = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
    for label, value in {"Ns": HPCC_ORDER, "Ps": 1, "Qs": 2}.items():
        text = re.sub(rf"^\d+(?= +{label}$)", str(value), text, flags=re.MULTILINE)
    (folder / "hpccinf.txt").write_text(text)


def read_hpcc(output: str, folder: Path) -> Figures:
    report = folder / "hpccoutf.txt"
    text = report.read_text() if report.exists() else ""
    summary = dict(re.findall(r"^(\w+)=(\S+)$", text, re.MULTILINE))
    expect(summary.get("Success") == "1" and "FAILED" not in text, "its checks did not pass")
    expect(summary["CommWorldProcs"] == "2", f"it ran on {summary['CommWorldProcs']} ranks")
    yield "pingpong", float(summary["AvgPingPongLatency_usec"])
    yield "ring/8", float(summary["RandomlyOrderedRingLatency_usec"])
    yield "ring/2M", HPCC_RING_BYTES / 1e3 / float(summary["RandomlyOrderedRingBandwidth_GBytes"])
    yield "random-access", 1e6 * float(summary["MPIRandomAccess_time"])
    yield "transpose", 1e6 * float(summary["PTRANS_time"])
    yield "fft", 1e6 * sum(float(value) for key, value in summary.items() if key.startswith("MPIFFT_time"))


def read_lammps(output: str, folder: Path) -> Figures:
    loop = re.search(rf"Loop time of (\S+) on 2 procs for (\d+) steps with {ATOMS} atoms", output)
    energies = [float(found) for found in re.findall(rf"^ *\d+ +{ATOMS} +(\S+) *$", output, re.MULTILINE)]
    if not loop or len(energies) != 2:
        raise JobError(f"it did not finish with {ATOMS} atoms on 2 ranks")
    expect(
        abs(energies[1] / energies[0] - 1) < ENERGY_DRIFT,
        f"the energy went from {energies[0]} to {energies[1]}",
    )
    yield "step", 1e6 * float(loop[1]) / int(loop[2])


def write_lammps_input(folder: Path) -> None:
    shutil.copy(BENCH / "programs/in.small", folder)


# By the first word of their cases' names.
SUITES = {
    "imb": Suite(
        lambda: conda_prefix("impi") / "bin/IMB-MPI1",
        "-msglen sizes -iter 5000,50 PingPong Exchange Barrier Allreduce Alltoall",
        read_imb,
        write_imb_sizes,
    ),
    "osu_latency": osu("pt2pt/osu_latency", "-i 5000 -x 100"),
    "osu_bw": osu("pt2pt/osu_bw", "-i 300 -x 20"),
    "osu_allreduce": osu("collective/osu_allreduce", "-i 3000 -x 100"),
    "hpcc": Suite(partial(shutil.which, "hpcc"), "", read_hpcc, write_hpcc_input),
    "lammps": Suite(partial(shutil.which, "lmp"), "-in in.small -log none", read_lammps, write_lammps_input),
}
