"""The results, part by part. The compact form, for the manual, leaves out the peers that did not win."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from cases import Case
from cliffs import find_cliffs
from implementations import PEERS, TUTTI, TUTTI_MPICH, TUTTI_OPENMPI, Implementation
from markdown import figure, met, table, times
from means import by_family, mean, mean_table, tally, twin_goal_table
from results import Results
from row import Row

TITLES = {
    "messages": "Messages",
    "collectives": "Collectives",
    "windows": "Windows",
    "files": "Files",
    "threads": "Threads",
    "crowded": "More ranks than CPUs",
    "sharing": "Two jobs at once",
    "jobs": "Jobs",
    "hosts": "Two hosts",
    "fortran": "Fortran",
    "python": "mpi4py",
    "programs": "Other people's programs",
    "shmem": "OpenSHMEM",
    "dat": "DAT",
    "sweep": "Thresholds",
}
NOTES = {
    "windows": "A `mapped` window is from `MPI_Win_allocate`, and any other from `MPI_Win_create` on memory "
    "from `malloc`.",
    "files": "Each rank moves 2 MB, or at most 20,000 pieces. The ranks' pieces have the given size, and "
    "take turns in a file in the page cache.",
    "threads": "In a `threads` case, a step is one operation in each of two threads. On one rank they have a "
    "CPU each and send to that rank; on two, there are four threads on two CPUs.",
    "sharing": "Two jobs of 2 ranks run the same case on the same two CPUs. The figure is the slower job's "
    "mean.",
    "programs": "Each is one packaged binary, run on Tutti and on the peers of its ABI. The Intel (`imb`) "
    "and OSU benchmarks print most times to 0.01 µs. `lammps/step` is a step of 108 atoms, computing "
    "included.",
    "hosts": "The hosts are network namespaces joined by TCP, each with half of the CPUs. The floor is a "
    "bare polled socket. With 4 ranks on each host and two CPUs in all, the collectives mostly measure "
    "scheduling.",
    "fortran": "Nanoseconds for a call from Fortran, and in brackets how many more than from C in the same "
    "program. `tutti-mpich` and `tutti-openmpi` are Tutti under programs built against those vendors' "
    "modules.",
    "dat": "A DAT call is timed with `dat_evd_wait`.",
}
LEGEND = (
    "Times are microseconds, on 2 ranks unless `@` says otherwise, with each peer in its fastest "
    "configuration. The ratio is the best peer's time over Tutti's. A floor in brackets is no floor, since a "
    "peer beat it. `?` was measured, but never at the row's hand-over latency. A case meets the goal with "
    "the verdict `2x`, or `floor` (within 15% of it); `missed` is level or less far ahead, and `slower` is "
    "over 5% behind."
)


def entrants(rows: Sequence[Row], is_wanted: Callable[[Implementation], bool]) -> list[Implementation]:
    return list({each.name: each for row in rows for each in row.entrants if is_wanted(each)}.values())


def main_table(rows: Sequence[Row], is_compact: bool) -> str:
    def cells(row: Row) -> dict[str, str]:
        columns = {} if is_compact else {"Family": row.case.family}
        columns |= {"Case": row.case.title, "Tutti": row.cell(row.tutti.name)}
        if is_compact:
            columns["Best peer"] = row.cell(*row.peers)
        else:
            for key, title in PEERS.items():
                columns[title] = row.cell(*(each.name for each in row.entrants if each.launcher == key))
        columns |= {"Which": row.best, "Ratio": times(row.ratio), "Floor": row.floor_cell()}
        columns["Verdict"] = row.judgement()
        if row.case.hosts > 1:
            newer = next((each for each in row.entrants if each.name == "tutti-new-ucx"), None)
            columns["Newer UCX"] = row.cell(newer.name) if newer else ""
            columns["Its verdict"] = row.judgement(newer) if newer else ""
        return columns | {"Hand-over, ns": figure(row.handover)}

    lines = list(map(cells, rows))
    return table(list(lines[0]), [list(line.values()) for line in lines])


def detail_table(rows: Sequence[Row], implementations: Sequence[Implementation]) -> str:
    names = [each.name for each in implementations]
    return table(["Case", *names], [[row.case.title, *map(row.cell, names)] for row in rows])


def twin_table(rows: Sequence[Row]) -> str:
    return table(
        ["Case", "Tutti", "Beside Tutti's", "Which takes", "Target"],
        [
            [
                row.case.title,
                row.cell(row.tutti.name),
                twin,
                row.cell(row.twin(twin)),
                row.twin_judgement(twin),
            ]
            for row in rows
            for twin in row.case.twins
        ],
    )


def gauge_table(rows: Sequence[Row]) -> str:
    meanings = {
        "memory": "MB in the largest rank, less its buffers",
        "waiting": "% of a CPU, over a wait of 1 s",
    }
    peers = [each.name for each in entrants(rows, lambda each: each.is_peer)]

    def judgement(row: Row) -> str:
        return (
            "" if row.time is None else f"under {row.case.target}: {met(row.time < float(row.case.target))}"
        )

    return table(
        ["Case", "Figure", "Tutti", *peers, "Target"],
        [
            [r.case.title, meanings[r.case.family], *map(r.cell, ["tutti", *peers]), judgement(r)]
            for r in rows
        ],
    )


def fortran_table(rows: Sequence[Row]) -> str:
    implementations = entrants(rows, lambda each: True)

    def excess(row: Row, each: Implementation) -> float | None:
        time, in_c = row.medians.get(each.name), row.medians.get(row.twin(row.case.twins[0], each))
        return 1000 * (time - in_c) if time and in_c else None

    def cell(row: Row, each: Implementation) -> str:
        more = excess(row, each)
        return row.cell(each.name) if more is None else f"{1000 * row.medians[each.name]:.1f} ({more:+.1f})"

    def judgement(row: Row) -> str:
        ours = [excess(row, each) for each in row.entrants if not each.is_peer]
        limit = float(row.case.target.split()[0])
        return f"{row.case.target}: {met(all(e is not None and e <= limit for e in ours))}" if ours else ""

    return table(
        ["Case", *(each.name for each in implementations), "Target"],
        [[row.case.name, *(cell(row, each) for each in implementations), judgement(row)] for row in rows],
    )


def sweep_paragraphs(results: Results, cases: Sequence[Case]) -> Iterator[str]:
    cliffs = [
        [c.shorter.name, figure(c.before), c.longer.name, figure(c.after), f"{c.after / c.before - 1:+.0%}"]
        for c in find_cliffs(results, cases)
    ]
    yield (
        f"Tutti in {len(cases)} cases, with sizes on both sides of each power of two. A cliff is a step to "
        "the next size that is over 25% cheaper, or over 25% dearer than the added bytes explain. "
        f"Cliffs: {len(cliffs)}."
    )
    if cliffs:
        yield table(["From", "Time", "To", "Time", "Change"], cliffs)


def part_paragraphs(rows: Sequence[Row], is_compact: bool) -> Iterator[str]:
    if timed := [row for row in rows if not row.case.is_gauge and row.case.face != "dat"]:
        yield main_table(timed, is_compact)
    if gauges := [row for row in rows if row.case.is_gauge]:
        yield gauge_table(gauges)
    if twinned := [row for row in rows if row.case.twins]:
        if rows[0].case.face != "mpi":
            yield "A collective is to cost at most 15% or 50 ns more than MPI's."
        yield twin_table(twinned)
    if is_compact:
        return
    peers = entrants(timed, lambda each: each.is_peer)
    if len(peers) > len({peer.launcher for peer in peers}):
        yield "The peers in each configuration."
        yield detail_table([row for row in timed if row.peers], peers)


def abi_paragraphs(rows: Sequence[Row]) -> Iterator[str]:
    abis = {"Standard": TUTTI, "MPICH's": TUTTI_MPICH, "Open MPI's": TUTTI_OPENMPI}
    rows = [row for row in rows if TUTTI_MPICH.runs(row.case) and TUTTI_MPICH.name in row.measured]
    if rows:
        yield "## The three ABIs"
        yield "Tutti under one program, built against its own header, MPICH's and Open MPI's."
        yield table(
            ["Case", *abis, "Best peer", "Verdicts"],
            [
                [
                    row.case.title,
                    *(row.cell(abi.name) for abi in abis.values()),
                    row.cell(*row.peers),
                    ", ".join(row.verdict(abi) or "?" for abi in abis.values()) if row.best else "",
                ]
                for row in rows
            ],
        )


def summary_paragraphs(rows: Sequence[Row]) -> Iterator[str]:
    yield from mean_table(rows)
    yield from tally(rows)
    yield from twin_goal_table(rows)
    lines = []
    for part, title in TITLES.items():
        for family, members in by_family(
            [r for r in rows if r.case.part == part and not r.case.is_gauge]
        ).items():
            worst = min(members, key=lambda row: row.ratio or 0)
            meeting = f"{sum(row.meets_rule() for row in members)} of {len(members)}"
            lines.append([title, family, meeting, times(mean(members)), times(worst.ratio), worst.case.title])
    if lines:
        yield table(["Part", "Family", "Goal met in", "Mean ratio", "Worst", "In"], lines)


def failure_paragraphs(rows: Sequence[Row], is_compact: bool) -> Iterator[str]:
    failures = [(name, row.case.label, why) for row in rows for name, why in row.failures.items()]
    if failures:
        yield "## Failures"
        if is_compact:
            names = dict.fromkeys(name for name, _, _ in failures)
            failed = {
                name: ", ".join(f"`{label}`" for who, label, _ in failures if who == name) for name in names
            }
            yield "\n".join(f"- {name}: {labels}" for name, labels in failed.items())
        else:
            yield "\n".join(f"- {name}, {label}: {why}" for name, label, why in failures)


def setting(results: Results) -> str:
    versions = [
        version if key.startswith("library") else f"{version} for `{key.split()[1]}`"
        for key, version in sorted(results.versions.items())
    ]
    return f"{'; '.join([results.machine, *versions])}."


def paragraphs(results: Results, cases: Sequence[Case], plots: dict[str, str] | None = None) -> Iterator[str]:
    """Given `plots`, which has the Markdown for an image by part, this is the compact form."""
    is_compact = plots is not None
    rows = [Row(results, case) for case in cases if results.covers(case)]
    yield setting(results)
    yield LEGEND
    if summary := list(summary_paragraphs(rows)):
        yield "## Summary"
        yield from filter(None, [(plots or {}).get("summary"), *summary])
    for part, title in TITLES.items():
        if chosen := [row for row in rows if row.case.part == part]:
            yield from filter(None, [f"## {title}", NOTES.get(part), (plots or {}).get(part)])
            if part == "sweep":
                yield from sweep_paragraphs(results, [row.case for row in chosen])
            elif part == "fortran":
                yield fortran_table(chosen)
            else:
                yield from part_paragraphs(chosen, is_compact)
    yield from abi_paragraphs(rows)
    yield from failure_paragraphs(rows, is_compact)
