"""What `mpiexec --check` prints about programs that run without it."""

import re
import subprocess
import unittest

from support import BUILD

IN_FORTRAN = BUILD / "tests/checking/checking_fortran.x"
FINDING = re.compile(r"^tutti: rank (\d+): check: (.*)$", re.MULTILINE)


def launch(*flags, program="checking_mistakes", mistake=""):
    command = [
        BUILD / "bin/mpiexec",
        "--timeout",
        "60",
        *flags,
        "-n",
        "2",
        BUILD / "tests/bin" / program,
        mistake,
    ]
    return subprocess.run(command, capture_output=True, text=True, check=False)


class Findings(unittest.TestCase):
    def failure(self, **which):
        plain = launch(**which)
        self.assertEqual((plain.returncode, plain.stderr), (0, ""))
        checked = launch("--check", **which)
        self.assertNotEqual(checked.returncode, 0)
        return checked.stderr

    def assert_findings(self, report, expected):
        self.assertCountEqual([f"{rank}: {text}" for rank, text in FINDING.findall(report)], expected, report)

    def test_types_on_each_abi(self):
        sent = "1: on MPI_COMM_WORLD, rank 0 sends"
        mix = "MPI_INT and other types"
        for program in sorted((BUILD / "tests/bin").glob("checking_mistakes*")):
            with self.subTest(program.name):
                report = self.failure(program=program.name, mistake="types")
                self.assert_findings(
                    report,
                    [
                        f"{sent} 8 bytes of MPI_INT with tag 1, but they are received as MPI_FLOAT",
                        f"{sent} 65536 bytes of MPI_DOUBLE with tag 2, but they are received as MPI_LONG",
                        f"{sent} 60 bytes of {mix} with tag 3, but they are received as {mix}",
                        f"{sent} 4 bytes of MPI_CHAR with tag 4, but they are received as MPI_INT",
                    ],
                )
                self.assertIn("MPI_Finalize: --check has found 6 mistakes on this rank", report)

    @unittest.skipUnless(IN_FORTRAN.exists(), "needs gfortran")
    def test_fortran(self):
        self.assertIn(
            "8 bytes of MPI_INTEGER with tag 1, but they are received as MPI_REAL",
            self.failure(program=IN_FORTRAN),
        )

    def test_collectives(self):
        where = "1: on solver %s,"
        self.assert_findings(
            self.failure(mistake="collectives"),
            [
                f"{where} rank 0 sends 8 bytes of MPI_INT in bcast, but they are received as MPI_FLOAT",
                f"{where} rank 0 sends 4 bytes in gatherv, but 12 are expected",
                f"{where} by the time of barrier, this rank has missed 1 of rank 0's calls that make a "
                "communicator, window, file or persistent collective",
            ],
        )

    def test_leftovers(self):
        self.assert_findings(
            self.failure(mistake="leftovers"),
            [
                "0: on MPI_COMM_WORLD, a send to rank 1 with tag 5 is still pending at the end",
                "1: on MPI_COMM_WORLD, a message of 12 bytes from rank 0 with tag 5 was never received",
                "1: on MPI_COMM_WORLD, a receive from any rank with tag 6 is still pending at the end",
                "1: on MPI_COMM_SELF, the request for a nonblocking collective was never waited for",
            ],
        )

    def test_buffering(self):
        report = self.failure(mistake="buffering")
        self.assertIn("MPI_Send", report)
        self.assertIn("relies on buffering", report)

    def test_roots_that_only_wait_for_each_other(self):
        """Without --check no rank has anything to see, so this is for the report of a deadlock."""
        report = launch(mistake="roots").stderr
        self.assertRegex(report, r"rank 0: .* \(root 1, 8 bytes\) on MPI_COMM_WORLD, which rank 1 is not in")
        self.assertRegex(report, r"rank 1: .* \(root 0, 8 bytes\) on MPI_COMM_WORLD, which rank 0 is not in")
        self.assertIn("mismatch: ranks 0 and 1 make different calls", report)
        self.assertNotIn("buffering", report)

    def test_skipped_collective(self):
        self.assertIn(
            "rank 1 calls MPI_Gather (root 0, 4 bytes), but rank 0 is finalizing",
            self.failure(mistake="skipped"),
        )
