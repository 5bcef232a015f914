"""plots.py SAMPLES FOLDER: draws SVG. It is a program apart, for the Python that has matplotlib."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib
from cases import Case, read_cases
from implementations import PEERS
from matplotlib.figure import Figure
from means import by_family, mean
from results import Results
from row import Row
from tables import TITLES

OURS, LOSS, GREY = "#1f5fbf", "#c62828", "#777777"
PEER_COLOURS = dict(zip(PEERS, ["#e08a00", "#2e8b57", "#8e5ea2", "#a0522d"]))


def draw_summary(axes: Any, rows: Sequence[Row]) -> None:
    families = {
        f"OpenSHMEM {family}" if is_shmem else family: members
        for is_shmem in (False, True)
        for family, members in by_family(
            [row for row in rows if (row.case.face == "shmem") == is_shmem]
        ).items()
    }
    draw_ratios(axes, families)


def draw_headline(axes: Any, rows: Sequence[Row]) -> None:
    parts = {title: [row for row in rows if row.case.part == part] for part, title in TITLES.items()}
    draw_ratios(axes, {title: members for title, members in parts.items() if members})
    axes.set_title("Tutti against the best of Open MPI, MPICH, MVAPICH and Intel MPI", loc="left")


def draw_ratios(axes: Any, groups: dict[str, list[Row]]) -> None:
    axes.use_sticky_edges = False  # or the axis may begin where the bars do, and hide the losses
    axes.figure.set_size_inches(8, 1.2 + 0.21 * len(groups))
    for height, members in enumerate(groups.values()):
        colours = [LOSS if row.is_slower() else GREY for row in members]
        axes.scatter([row.ratio for row in members], [height] * len(members), s=9, c=colours, zorder=3)
        axes.barh(height, (mean(members) or 1) - 1, left=1, height=0.7, color=OURS, alpha=0.45)
    axes.set_yticks(range(len(groups)), list(groups))
    axes.set_ylim(len(groups) - 0.4, -0.6)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.axvline(2, color="black", linewidth=0.8, linestyle=":")
    axes.set_xlabel("Tutti's speed over the best peer's: each case (dot), and the geometric mean (bar)")


def draw_line(axes: Any, rows: Sequence[Row], time: Callable[[Row], float | None], **style: Any) -> None:
    if points := [(max(row.case.size, 1), time(row)) for row in rows if time(row)]:
        axes.loglog(*zip(*points), marker=".", markersize=4, linewidth=1.2, **style)
        axes.set(xlabel="Bytes", ylabel="Microseconds")
        axes.legend(frameon=False)


def draw_sizes(axes: Any, rows: Sequence[Row]) -> None:
    for key, title in PEERS.items():

        def time(row: Row, key: str = key) -> float | None:
            return row.medians.get(row.fastest(each.name for each in row.entrants if each.launcher == key))

        draw_line(axes, rows, time, label=title, color=PEER_COLOURS[key])
    draw_line(axes, rows, lambda row: row.time, label="Tutti", color=OURS)
    draw_line(axes, rows, Row.floor, label="Bare loop", color=GREY, linestyle=":")


def draw_sweep(axes: Any, rows: Sequence[Row]) -> None:
    for kernel in dict.fromkeys(row.case.kernel for row in rows):
        draw_line(
            axes, [row for row in rows if row.case.kernel == kernel], lambda row: row.time, label=kernel
        )


def is_compared(case: Case) -> bool:
    return case.has_peers and not case.is_gauge


def is_network_trip(case: Case) -> bool:
    return case.hosts > 1 and case.kernel == "pingpong" and (case.size <= 1000 or "live" in case.name)


PLOTS: dict[str, tuple[Callable[[Case], bool], Callable[[Any, Sequence[Row]], None]]] = {
    "headline": (is_compared, draw_headline),
    "summary": (is_compared, draw_summary),
    "messages": (lambda case: case.family == "sizes" and case.size > 0, draw_sizes),
    "hosts": (is_network_trip, draw_sizes),
    "sweep": (lambda case: case.part == "sweep", draw_sweep),
}


def main() -> None:
    results, folder = Results.load(Path(sys.argv[1])), Path(sys.argv[2])
    rows = [row for row in (Row(results, case) for case in read_cases()) if row.time]
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tutti", "font.size": 9})
    for name, (belongs, draw) in PLOTS.items():
        path = folder / f"{name}.svg"
        path.unlink(missing_ok=True)
        if chosen := [row for row in rows if belongs(row.case) and (row.ratio or belongs is not is_compared)]:
            figure = Figure(figsize=(8, 4.5), layout="constrained")
            axes = figure.add_subplot()
            axes.grid(color="#e5e5e5", linewidth=0.6)
            axes.set_axisbelow(True)
            draw(axes, chosen)
            figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    main()
