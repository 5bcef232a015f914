"""Every sample so far. They are kept in the build folder, and a run replaces only those it takes anew."""

from __future__ import annotations

import json
import math
import os
import platform
import re
from collections import defaultdict
from pathlib import Path

from cases import Case
from implementations import PEER_NAMES, Implementation, entries
from regime import Comparison, Sample, compare

BEATEN = 1.3  # a peer that is so far behind the best, in two samples, will not win


def machine() -> str:
    model = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    cpus = len(os.sched_getaffinity(0))
    return (
        f"{model[1] if model else platform.machine()}, {cpus} CPUs, Linux {platform.release().split('-')[0]}"
    )


class Results:
    def __init__(self) -> None:
        self.machine = machine()
        self.versions: dict[str, str] = {}
        # These are by the case's label, and then by contestant.
        self.samples: dict[str, dict[str, list[Sample]]] = defaultdict(dict)
        self.failures: dict[str, dict[str, str]] = defaultdict(dict)
        self.methods: dict[str, str] = {}  # by label: the options that set the rounds and the seconds
        self.comparisons: dict[str, Comparison] = {}

    @staticmethod
    def load(path: Path) -> Results:
        """Starts afresh if the file is from another machine."""
        results = Results()
        kept = json.loads(path.read_text()) if path.exists() else {}
        if kept.get("machine") == results.machine:
            results.versions, results.methods = kept["versions"], kept["methods"]
            results.failures.update(kept["failures"])
            for label, contestants in kept["samples"].items():
                for name, series in contestants.items():
                    results.samples[label][name] = [Sample(value, tuple(rest)) for value, *rest in series]
        return results

    def save(self, path: Path) -> None:
        kept = {name: getattr(self, name) for name in ("machine", "versions", "methods", "failures")}
        kept["samples"] = {
            label: {
                name: [[each.value, *each.handovers] for each in series] for name, series in named.items()
            }
            for label, named in self.samples.items()
        }
        draft = path.with_suffix(".draft")
        draft.write_text(json.dumps(kept))
        draft.replace(path)

    def add(self, case: Case, contestant: str, sample: Sample) -> None:
        self.samples[case.label].setdefault(contestant, []).append(sample)
        self.comparisons.pop(case.label, None)

    def forget(self, implementation: Implementation, case: Case) -> None:
        for contestant in entries(implementation, case):
            self.samples[case.label].pop(contestant, None)
            self.failures[case.label].pop(contestant, None)
        self.comparisons.pop(case.label, None)

    def comparison(self, case: Case) -> Comparison:
        if case.label not in self.comparisons:
            self.comparisons[case.label] = compare(self.samples[case.label])
        return self.comparisons[case.label]

    def best_peer_time(self, case: Case) -> float:
        medians = self.comparison(case).medians
        return min((time for name, time in medians.items() if name in PEER_NAMES), default=math.inf)

    def floor_time(self, case: Case, loop: str = "") -> float:
        """For one operation of the case, by that bare loop or by the fastest."""
        medians = self.comparison(case).medians
        floors = [floor for floor in case.floors if floor.loop in medians and loop in ("", floor.loop)]
        return min((floor.times * medians[floor.loop] for floor in floors), default=math.inf)

    def is_beaten(self, case: Case, peer: str) -> bool:
        """Whether it would lose even if all of its time shrank with the distance between the CPUs."""
        series, handover = self.samples[case.label].get(peer, []), self.comparison(case).handover or math.inf
        hopes = [each.value * min(1, handover / max(each.handovers, default=handover)) for each in series]
        return peer in PEER_NAMES and len(hopes) > 1 and min(hopes) > BEATEN * self.best_peer_time(case)

    def covers(self, case: Case) -> bool:
        return bool(self.samples[case.label] or self.failures[case.label])
