"""Times Tutti beside other implementations of MPI and OpenSHMEM, and prints the results as Markdown."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from cases import BENCH, Case, read_cases
from contest import Contest
from implementations import FLOOR, IMPLEMENTATIONS, Implementation, entries
from page import write_page
from programs import SCRIPTS, compile_program, install, program_path
from results import Results
from suites import SUITES
from tables import paragraphs

T = TypeVar("T")
BEST = "tutti,tutti-shmem,tutti-dat,floor,openmpi,openmpi-ucx,impi,oshmem*"
SYSTEM_PYTHON = "/usr/bin/python3"  # the one that the distribution's matplotlib is for


def parse_options() -> argparse.Namespace:
    families: dict[str, dict[str, None]] = {}
    for case in read_cases():
        families.setdefault(case.part, {})[case.family] = None
    parts = "; ".join(f"{part} ({', '.join(names)})" for part, names in families.items())
    names = ", ".join(dict.fromkeys(each.name for each in IMPLEMENTATIONS))
    parser = argparse.ArgumentParser(
        prog="bench/report",
        description=__doc__,
        epilog=f"Parts and their families: {parts}. bench/cases.csv has the cases. Implementations: {names}.",
    )
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help="cases, families or parts; * is a wildcard (default: all)")
    add("-i", "--implementations", metavar="A,B", help="likewise (default: all)")
    add("-b", "--best", dest="implementations", action="store_const", const=BEST, help=f"short for -i {BEST}")
    add("-q", "--quick", action="store_true", help="a few cases of each kind, with --best, in three rounds")
    add("-r", "--rounds", type=int, help="turns for each implementation (default: 5)")
    add("-s", "--seconds", type=float, default=0.02, help="for one case in one turn (default: 0.02)")
    add("-k", "--kept", action="store_true", help="run nothing, and report the samples of earlier runs")
    add("-w", "--write-docs", action="store_true", help="then put all kept figures in docs/performance.md")
    add("--build", type=Path, default=BENCH.parent / "build", help="Tutti's build folder")
    add("--prepared", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    options.implementations = options.implementations or (BEST if options.quick else "*")
    options.rounds = (3 if options.quick else 5) if options.rounds is None else options.rounds
    options.build = options.build.resolve()
    if options.rounds < 1 or not 0 < options.seconds < 3600:
        parser.error("--rounds and --seconds must be positive, and a turn under an hour")
    return options


def select(items: Sequence[T], patterns: Sequence[str], matches: Callable[[T, str], bool]) -> list[T]:
    for pattern in patterns:
        if not any(matches(item, pattern) for item in items):
            sys.exit(f"Nothing matches '{pattern}'; --help lists the families and the implementations.")
    return [item for item in items if any(matches(item, pattern) for pattern in patterns)]


def prepare(implementations: Sequence[Implementation], build: Path) -> None:
    """Installs the peers one by one, and then compiles for all at once."""
    if any(each.face == "programs" for each in implementations):
        implementations = [*implementations, FLOOR]  # which measures the hand-over for them
    programs = {program_path(each, build): each for each in implementations}.values()
    if any(each.launcher == "tutti" for each in implementations) and not (build / "bin/mpiexec").exists():
        sys.exit(f"Tutti is not built in {build}; run make.")
    try:
        for each in implementations:
            install(each)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(lambda each: compile_program(each, build), programs))
    except subprocess.CalledProcessError:
        sys.exit(1)  # the command has said why


def runnable(cases: list[Case], build: Path) -> list[Case]:
    """Leaves out, with a message, what this machine or this build cannot run."""
    if any(case.hosts > 1 for case in cases) and subprocess.call([SCRIPTS / "with-hosts", "2", "true"]) != 0:
        print("The cases on two hosts are left out.", file=sys.stderr)
        cases = [case for case in cases if case.hosts == 1]
    if any(case.face == "fortran" for case in cases) and not (build / "include/mpi_f08.mod").exists():
        print("This build has no Fortran bindings, so their cases are left out.", file=sys.stderr)
        cases = [case for case in cases if case.face != "fortran"]
    for name in dict.fromkeys(case.kernel for case in cases if case.face == "programs"):
        if not SUITES[name].find():
            print(f"{name} is not installed, so its cases are left out.", file=sys.stderr)
            cases = [case for case in cases if case.kernel != name]
    return cases


def choose_contest(options: argparse.Namespace, cases: list[Case], results: Results) -> Contest:
    patterns = options.implementations.split(",")
    implementations = select(IMPLEMENTATIONS, patterns, lambda each, pattern: fnmatchcase(each.name, pattern))
    implementations = [each for each in implementations if any(entries(each, case) for case in cases)]
    cases = [case for case in cases if any(entries(each, case) for each in implementations)]
    if not cases:
        sys.exit("None of these implementations runs any of these cases.")

    if not options.prepared:  # preparing needs the network, which the peers then must not have
        prepare(implementations, options.build)
        wrapper = SCRIPTS / "on-loopback"
        os.execv(wrapper, [str(wrapper), sys.executable, *sys.argv, "--prepared"])
    results.methods |= {case.label: f"-r {options.rounds} -s {options.seconds}" for case in cases}
    return Contest(cases, implementations, options.seconds, options.build, results)


def main() -> int:
    options = parse_options()
    cases = select(read_cases(), options.cases or ["*"], Case.matches)
    cases = [case for case in cases if case.is_quick or not options.quick]
    store = options.build / "bench/samples.json"
    results, status = Results.load(store), 0

    if not options.kept:
        contest = choose_contest(options, runnable(cases, options.build), results)
        try:
            with TemporaryDirectory() as os.environ["TMPDIR"]:  # for what a job that is ended leaves behind
                contest.run(options.rounds)
            status = int(contest.tutti_failed)
        except KeyboardInterrupt:
            print("Interrupted; these are the figures so far.", file=sys.stderr)
            status = 130
        finally:
            results.save(store)
    if not any(map(results.covers, cases)):
        sys.exit(f"{store} has no samples of these cases from this machine.")

    print(*paragraphs(results, cases), sep="\n\n", flush=True)
    if subprocess.call([SYSTEM_PYTHON, "-B", BENCH / "report/plots.py", store, store.parent]) == 0:
        print(f"The samples and the plots are in {store.parent}.", file=sys.stderr)
    if options.write_docs:
        write_page(results, BENCH.parent / "docs/performance.md", store.parent)
    return status


if __name__ == "__main__":
    sys.exit(main())
