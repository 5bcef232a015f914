"""Runs the implementations in turns, and adds their samples to the results."""

from __future__ import annotations

import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import NamedTuple

from cases import Case
from commands import job_command
from implementations import FLOOR, PEER_NAMES, Implementation, entries
from job import JobError, run_job
from regime import Sample
from results import BEATEN, Results
from suites import SUITES

EXTRA_ROUNDS = 4  # at most, for those that have no sample in a case's regime
HOPELESS = 2.5  # a peer that is so far behind the best in its one sample runs no more
CRAWL_MICROSECONDS = 1000  # a crowded job that takes this waits for the scheduler, and not for cache lines
WHOLE_JOB_SECONDS = 0.2  # a quicker job is repeated


class Entry(NamedTuple):
    case: Case
    contestant: str
    name: str  # as the program takes it

    def shape(self) -> object:
        """Entries of one shape can share a job."""
        case = self.case
        if case.is_whole_job or case.is_gauge:
            return case
        if self.is_of_suite():
            return case.kernel
        return case.jobs, case.ranks, case.cpus, case.threads, "multiple" in self.name.split("/")

    def is_floor(self) -> bool:
        return any(self.contestant == floor.loop for floor in self.case.floors)

    def is_of_suite(self) -> bool:
        return self.case.face == "programs" and not self.is_floor()


class Contest:
    def __init__(
        self,
        cases: Sequence[Case],
        implementations: Sequence[Implementation],
        seconds: float,
        build: Path,
        results: Results,
    ) -> None:
        self.cases = cases
        self.implementations = implementations
        self.seconds = seconds
        self.build = build
        self.results = results
        self.started = time.monotonic()
        self.tutti_failed = False
        self.validated: set[tuple[str, str]] = set()  # an implementation and a suite

    def is_unplaced(self, entry: Entry) -> bool:
        """Whether it still lacks a figure that can be compared with the others', and needs one."""
        if entry.contestant in self.results.comparison(entry.case).medians:
            return False
        is_wanted = entry.contestant.endswith("-default") or entry.case.face == "fortran"
        return is_wanted or not self.results.is_beaten(entry.case, entry.contestant)

    def is_worth_repeating(self, entry: Entry) -> bool:
        comparison = self.results.comparison(entry.case)
        if entry.contestant not in comparison.medians or entry.case.is_gauge:
            return self.is_unplaced(entry)
        if entry.is_floor():
            best = self.results.floor_time(entry.case)
            return self.results.floor_time(entry.case, entry.contestant) < BEATEN * best
        if entry.contestant not in PEER_NAMES or entry.case.face == "fortran":
            return True
        limit = HOPELESS if comparison.counts[entry.contestant] == 1 else BEATEN
        return comparison.medians[entry.contestant] < limit * self.results.best_peer_time(entry.case)

    def run(self, rounds: int) -> None:
        for implementation in self.implementations:
            for case in self.cases:
                self.results.forget(implementation, case)
        for number in range(1, rounds + EXTRA_ROUNDS + 1):
            title = f"round {number} of {rounds}" if number <= rounds else "filling gaps"
            is_due = self.is_worth_repeating if number <= rounds else self.is_unplaced
            for each in self.implementations:
                entered = [
                    Entry(case, *entry) for case in self.cases for entry in entries(each, case).items()
                ]
                due = [
                    e
                    for e in entered
                    if e.contestant not in self.results.failures[e.case.label] and is_due(e)
                ]
                if due:
                    where = " on two hosts" if each.hosts > 1 else ""
                    elapsed = time.monotonic() - self.started
                    print(
                        f"[{elapsed:4.0f} s] {title}: {each.name}{where}, {len(due)} cases", file=sys.stderr
                    )
                    self.take_turn(each, due)

    def take_turn(self, implementation: Implementation, due: Sequence[Entry]) -> None:
        """Several cases may enter one name, as their floor: it runs once."""
        jobs: dict[object, dict[str, list[Entry]]] = defaultdict(dict)
        for entry in due:
            jobs[entry.shape()].setdefault(entry.name, []).append(entry)
        for waiting in jobs.values():
            self.run_jobs(implementation, waiting)

    def run_jobs(self, implementation: Implementation, waiting: dict[str, list[Entry]]) -> None:
        """When a case fails, a new job goes on with the rest."""
        while waiting:
            current = next(iter(waiting.values()))
            shape = current[0].case
            measure = self.time_whole_job if shape.is_whole_job else self.read_samples
            if shape.jobs > 1:
                measure = self.time_two_jobs
            if current[0].is_of_suite():
                measure = self.time_suite
            try:
                for name, sample in measure(implementation, shape, list(waiting)):
                    current = waiting.pop(name)
                    for entry in current:
                        self.results.add(entry.case, entry.contestant, sample)
                if waiting:
                    raise JobError("ended with no figure")
            except JobError as error:
                if current[0].is_of_suite():  # it gives all of its figures or none
                    current = [entry for name in list(waiting) for entry in waiting.pop(name)]
                current = waiting.pop(next(iter(waiting))) if waiting else current
                for entry in current:
                    self.results.failures[entry.case.label][entry.contestant] = str(error)
                self.tutti_failed |= not implementation.is_peer
                print(f"{implementation.name}, {current[0].name}: {error}", file=sys.stderr)

    def patience(self, case: Case) -> float:
        return (60 if case.ranks > 16 else 15) + 16 * self.seconds

    def read_samples(
        self, implementation: Implementation, shape: Case, names: list[str]
    ) -> Iterator[tuple[str, Sample]]:
        """`names` may begin with options."""
        command = job_command(implementation, shape, ["--seconds", str(self.seconds), *names], self.build)
        for line in run_job(command, self.patience(shape)):
            words = line.split()
            if line.startswith("library: "):
                self.note_library(implementation, " ".join(words[1:]))
            elif line.startswith("network: ") and not implementation.is_peer:
                self.results.versions[f"network {implementation.name}"] = " ".join(words[1:])
            elif words and words[0] in names:
                # NAME FIGURE UNIT [hand-over BEFORE AFTER ns], with 0 for a probe that found no second CPU
                value, handovers = float(words[1]), tuple(filter(None, map(float, words[4:6])))
                crawls = shape.ranks > 2 and value > CRAWL_MICROSECONDS
                yield words[0], Sample(value, () if crawls else handovers)

    def time_whole_job(
        self, implementation: Implementation, case: Case, names: list[str]
    ) -> Iterator[tuple[str, Sample]]:
        times: list[float] = []
        while sum(times) < WHOLE_JOB_SECONDS:
            start = time.perf_counter()
            list(self.read_samples(implementation, case, names))
            times.append(time.perf_counter() - start)
        yield case.name, Sample(1e6 * median(times))

    def time_two_jobs(
        self, implementation: Implementation, shape: Case, names: list[str]
    ) -> Iterator[tuple[str, Sample]]:
        with NamedTemporaryFile() as meeting:
            yield from self.read_samples(implementation, shape, ["--beside", meeting.name, *names])

    def time_suite(
        self, implementation: Implementation, shape: Case, names: list[str]
    ) -> Iterator[tuple[str, Sample]]:
        suite = SUITES[shape.kernel]
        if suite.validation and (implementation.name, shape.kernel) not in self.validated:
            self.run_suite(implementation, shape, suite.validation)
            self.validated.add((implementation.name, shape.kernel))
        before = self.probe_handover(shape)
        figures = self.run_suite(implementation, shape, suite.arguments)
        handovers = before + self.probe_handover(shape)
        yield from ((name, Sample(figures[name], handovers)) for name in names if name in figures)

    def run_suite(self, implementation: Implementation, shape: Case, arguments: str) -> dict[str, float]:
        suite = SUITES[shape.kernel]
        command = job_command(implementation, shape, [str(suite.find()), *arguments.split()], self.build)
        with TemporaryDirectory() as name:
            folder = Path(name)
            suite.write_input(folder)
            lines = list(run_job(replace(command, folder=folder), self.patience(shape)))
            testimony = next((line for line in lines if line.startswith("library: ")), None)
            if not testimony:
                raise JobError("no library was named")
            self.note_library(implementation, " ".join(testimony.split()[1:]))
            return {f"{shape.kernel}/{name}": time for name, time in suite.read("\n".join(lines), folder)}

    def probe_handover(self, shape: Case) -> tuple[float, ...]:
        """For a program that cannot measure it itself."""
        ((_, sample),) = self.read_samples(FLOOR, shape, ["--seconds", "1e-4", "line-ring"])
        return sample.handovers[:1]

    def note_library(self, implementation: Implementation, version: str) -> None:
        if version.startswith("Tutti") == implementation.is_peer:
            raise JobError(f"it ran on {version}")
        if implementation.face != "shmem":
            self.results.versions[f"library {implementation.launcher}"] = version
