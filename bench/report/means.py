"""Geometric means of the ratios, with families weighted equally, and the targets that concern them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import geometric_mean

from cases import Case, read_cases
from implementations import PEERS
from markdown import met, table, times
from row import Row

BEST_MEAN, DEFAULTS_MEAN, CROWDED_MEAN, SHMEM_MEAN = 1.6, 2.5, 2, 4
MOST_NAMED = 15


def by_family(rows: Sequence[Row]) -> dict[str, list[Row]]:
    families = defaultdict(list)
    for row in rows:
        if row.ratio:
            families[row.case.family].append(row)
    return families


def mean(rows: Sequence[Row], peer: str = "") -> float | None:
    """Against one peer, or the best of each case."""
    families = ([row.ratio_to(peer or row.best) for row in family] for family in by_family(rows).values())
    means = [geometric_mean(filter(None, ratios)) for ratios in families if any(ratios)]
    return geometric_mean(means) if means else None


def is_pair(case: Case) -> bool:
    """Whether it is a time of MPI's on two ranks of one host, each with a CPU."""
    is_compared = case.face == "mpi" and case.hosts == 1 and case.has_peers and not case.is_gauge
    return is_compared and case.ranks == 2 and case.threads == case.jobs == 1


def judge(rows: Sequence[Row], belongs: Callable[[Case], bool], least: float, peer: str = "") -> list[str]:
    """A target is for a whole list of cases, so a part of the list cannot meet it."""
    compared = [row for row in rows if belongs(row.case) and row.ratio_to(peer or row.best)]
    listed = sum(map(belongs, read_cases()))
    tried = sum(
        belongs(row.case) and (row in compared or peer in {*row.failures, *row.measured}) for row in rows
    )
    value = mean(compared, peer)
    verdict = met(value >= least) if value and tried == listed else "not judged"
    return [f"{len(compared)} of {listed}", times(value), f"{least}x: {verdict}"]


def mean_table(rows: Sequence[Row]) -> Iterator[str]:
    best = "the best peer of each case"
    lines = [["MPI on 2 ranks", best, *judge(rows, is_pair, BEST_MEAN)]]
    for key, title in PEERS.items():
        verdict = judge(rows, is_pair, DEFAULTS_MEAN, f"{key}-default")
        lines.append(["MPI on 2 ranks", f"{title} at its defaults", *verdict])
    lines += [
        ["More ranks than CPUs", best, *judge(rows, lambda case: case.part == "crowded", CROWDED_MEAN)],
        ["Two jobs at once", best, *judge(rows, lambda case: case.jobs > 1, CROWDED_MEAN)],
        ["Other people's programs", best, *judge(rows, lambda case: case.face == "programs", BEST_MEAN)],
        ["OpenSHMEM", "Open MPI at its best", *judge(rows, lambda case: case.face == "shmem", SHMEM_MEAN)],
    ]
    if lines := [line for line in lines if line[3]]:
        yield table(["Cases", "Against", "Compared", "Geometric mean", "Target"], lines)


def twin_goal_table(rows: Sequence[Row]) -> Iterator[str]:
    goals: dict[str, Callable[[Case], bool]] = {
        "`MPI_THREAD_MULTIPLE` adds under 15 ns to a call": lambda case: case.family == "one thread",
        "Threads on separate communicators do not wait for each other": lambda case: case.threads > 1,
        "Ten times the load costs no more for each operation": lambda c: (
            c.target == "flat" and c.threads == 1
        ),
    }
    lines = []
    for goal, belongs in goals.items():
        tried = [
            row for row in rows if belongs(row.case) and row.time and any(map(row.twin_time, row.case.twins))
        ]
        missed = [f"`{row.case.label}`" for row in tried if not all(map(row.is_near_twin, row.case.twins))]
        if tried:
            lines.append([goal, f"{len(tried) - len(missed)} of {len(tried)}", ", ".join(missed)])
    if lines:
        yield table(["Goal", "Met in", "Missed in"], lines)


def tally(rows: Sequence[Row]) -> Iterator[str]:
    if pairs := [row for row in rows if row.ratio and is_pair(row.case)]:
        verdicts = Counter(row.verdict() for row in pairs)
        yield (
            f"Of {len(pairs)} MPI cases on 2 ranks, Tutti is twice as fast as the best peer in "
            f"{verdicts['2x']}, within 15% of the floor in {verdicts['floor']} more, level or less far "
            f"ahead in {verdicts['missed']}, and slower in {verdicts['slower']}."
        )
    if compared := [row for row in rows if row.ratio and not row.case.is_gauge]:
        losses = sorted((row for row in compared if row.is_slower()), key=lambda row: row.ratio or 0)
        named = ", ".join(f"`{row.case.label}` {times(row.ratio)}" for row in losses[:MOST_NAMED])
        named += f", and {len(losses) - MOST_NAMED} more" if losses[MOST_NAMED:] else ""
        yield f"Slower than the best peer: {named or 'nowhere'}."
