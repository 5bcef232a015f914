"""Reads backtraces, and finds the lines that they must name."""

import re
import resource
from pathlib import Path

from support import BUILD, LauncherTest

HERE = Path(__file__).resolve().parent
VICTIM = BUILD / "tests/bin/crash_victim"
PE = BUILD / "tests/bin/crash_pe"
REPORT = re.compile(r"^tutti: ranks? ([-,.\d]+) on (\S+) ((?:got|failed) .*)\n((?:  .*\n)*)", re.MULTILINE)

resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))


def at(function, mark, file="victim.c"):
    """A pattern for the frame of `function` at the line with the comment "at:MARK"."""
    lines = (HERE / file).read_text().splitlines()
    (number,) = (i for i, line in enumerate(lines, 1) if line.endswith(f"at:{mark}"))
    return rf"  {re.escape(function)} at \S*{re.escape(file)}:{number}\b.*\n"


class CrashTest(LauncherTest):
    def report(self, result):
        """The ranks, host, cause and frames of the only report."""
        reports = REPORT.findall(result.stderr)
        self.assertEqual(len(reports), 1, result.stderr)
        return reports[0]

    def frames(self, result):
        return self.report(result)[3]

    def assert_no_report(self, result):
        self.assertNotIn("tutti: ", result.stderr)
