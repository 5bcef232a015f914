"""Runs unit tests, one by one or several at once. If all were skipped, the status is 77."""

import argparse
import multiprocessing
import sys
import time
import unittest
from concurrent.futures import ProcessPoolExecutor

SKIPPED = 77


def cases_in(suite):
    for item in suite:
        yield from cases_in(item) if isinstance(item, unittest.TestSuite) else [item]


def run_case(index):
    started = time.monotonic()
    result = CASES[index].run()
    outcome = "FAILED" if not result.wasSuccessful() else "skipped" if result.skipped else "passed"
    lines = [f"{outcome} {CASES[index].id()} ({time.monotonic() - started:.1f} s)"]
    lines += [f"{case}: {text}" for case, text in result.errors + result.failures + result.skipped]
    print("\n".join(lines), flush=True)
    return outcome


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--at-once", type=int, default=1, help="how many cases may run side by side")
parser.add_argument("names", nargs="+", help="MODULE[.CLASS[.METHOD]]")
options = parser.parse_args()
CASES = list(cases_in(unittest.defaultTestLoader.loadTestsFromNames(options.names)))

# Not threads: a script that one case is writing cannot be run while another case's child holds it open.
with ProcessPoolExecutor(min(options.at_once, len(CASES)), multiprocessing.get_context("fork")) as pool:
    outcomes = set(pool.map(run_case, range(len(CASES))))
sys.exit(SKIPPED if outcomes == {"skipped"} else 1 if "FAILED" in outcomes else 0)
