"""One case's results, and how they stand to its target."""

from __future__ import annotations

import math
from collections.abc import Iterable

from cases import Case
from implementations import IMPLEMENTATIONS, TUTTI, Implementation, twin_name
from markdown import figure, met
from results import Results

LEVEL = 1 / 1.05  # a ratio above this is no loss
TWICE, NEAR_FLOOR = 2, 1.15
NEAR_MPI, NEAR_MPI_MICROSECONDS = 1.15, 0.05  # another face's collective is to be within either
FLAT = 1.25  # what ten times the load may cost, for each operation


class Row:
    def __init__(self, results: Results, case: Case) -> None:
        self.case = case
        self.measured = results.samples[case.label].keys()
        self.failures = results.failures[case.label]
        comparison = results.comparison(case)
        self.medians, self.handover = comparison.medians, comparison.handover

        entrants = [each for each in IMPLEMENTATIONS if each.runs(case)]
        self.tutti = next(each for each in entrants if not each.is_peer)
        self.entrants = [
            each for each in entrants if each.name in self.measured or each.name in self.failures
        ]
        self.peers = [each.name for each in self.entrants if each.is_peer]
        self.best = self.fastest(self.peers)
        unplaced = [name for name in self.peers if name in self.measured and name not in self.medians]
        self.lacks_a_peer = not all(results.is_beaten(case, name) for name in unplaced)
        self.time = self.medians.get(self.tutti.name)
        self.ratio = self.ratio_to(self.best)
        self.bare = results.floor_time(case)

    def fastest(self, names: Iterable[str]) -> str:
        return min((name for name in names if name in self.medians), key=self.medians.__getitem__, default="")

    def ratio_to(self, name: str) -> float | None:
        return self.medians[name] / self.time if self.time and name in self.medians else None

    def cell(self, *names: str) -> str:
        if fastest := self.fastest(names):
            return figure(self.medians[fastest]) or "0"
        if any(name in self.failures for name in names):
            return "failed"
        return "?" if any(name in self.measured for name in names) else ""

    def floor(self) -> float | None:
        """None if a peer beats the bare loop."""
        is_beaten = self.best and self.medians[self.best] < LEVEL * self.bare
        return None if is_beaten or math.isinf(self.bare) else self.bare

    def floor_cell(self) -> str:
        if math.isinf(self.bare):
            return self.cell(*(floor.loop for floor in self.case.floors))
        return figure(self.bare) if self.floor() else f"({figure(self.bare)})"

    def is_slower(self) -> bool:
        return self.verdict() == "slower"

    def verdict(self, implementation: Implementation | None = None) -> str:
        """By the rule for every case: twice as fast as the best peer, or near the floor, and never slower."""
        time = self.medians.get((implementation or self.tutti).name)
        if not time or not self.best or self.case.is_gauge:
            return ""
        ratio = self.medians[self.best] / time
        if ratio < LEVEL:
            return "slower"
        if ratio >= TWICE:
            return "2x"
        return "floor" if time <= NEAR_FLOOR * (self.floor() or 0) else "missed"

    def meets_rule(self, implementation: Implementation | None = None) -> bool:
        return self.verdict(implementation) in ("2x", "floor")

    def judgement(self, implementation: Implementation | None = None) -> str:
        """The verdict, and any ratio of the case's own. What concerns a twin is in twin_judgement."""
        text = self.verdict(implementation)
        if text and self.case.target and not self.case.twins:
            ratio = self.medians[self.best] / self.medians[(implementation or self.tutti).name]
            text += f"; {self.case.target}x: {met(ratio >= float(self.case.target))}"
        return f"{text} (a peer is missing)" if text and self.lacks_a_peer else text

    def twin(self, twin: str, implementation: Implementation | None = None) -> str:
        """The contestant that ran it."""
        return twin_name(implementation or TUTTI, twin)

    def twin_time(self, twin: str) -> float | None:
        """For as much data as the case moves."""
        scale = self.case.size / float(twin.split("/")[1]) if self.case.family == "datatypes" else 1
        return scale * self.medians[self.twin(twin)] if self.twin(twin) in self.medians else None

    def is_near_twin(self, twin: str) -> bool:
        base, target = self.twin_time(twin), self.case.target
        if not base or not self.time:
            return False
        if target == "flat":
            return self.time <= FLAT * base
        if target:
            return 1000 * (self.time - base) <= float(target.split()[0])
        return self.time <= max(NEAR_MPI * base, base + NEAR_MPI_MICROSECONDS)

    def twin_judgement(self, twin: str) -> str:
        base, target = self.twin_time(twin), self.case.target
        if not base or not self.time:
            return ""
        verdict = met(self.is_near_twin(twin))
        growth, excess = f"{self.time / base - 1:+.0%}", f"{1000 * (self.time - base):+,.0f} ns"
        if target:
            return f"{target}: {verdict}, {growth if target == 'flat' else excess}"
        return f"{verdict}: {growth}, {excess}"
