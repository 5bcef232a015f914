"""The benchmark's report compares like with like, judges by the table, and outlives a job that hangs."""

import contextlib
import os
import tempfile
import unittest
import unittest.mock
from pathlib import Path

from cases import read_cases
from cliffs import find_cliffs
from contest import Contest, Entry
from implementations import IMPLEMENTATIONS, TUTTI, entries
from job import Command, JobError, run_job
from markdown import figure
from page import END, write_page
from regime import Sample, compare
from results import Results
from row import Row
from suites import SUITES
from tables import paragraphs

CASES = {case.label: case for case in read_cases()}
NEAR, FAR = (70, 72), (300, 290)


def results_of(times):
    """From {label: {contestant: sample or time}}."""
    results = Results()
    for label, samples in times.items():
        results.methods[label] = "-r 1"
        for name, sample in samples.items():
            results.add(CASES[label], name, sample if isinstance(sample, Sample) else Sample(sample))
    return results


def row(label, **times):
    return Row(results_of({label: {name.replace("_", "-"): t for name, t in times.items()}}), CASES[label])


def report(times):
    return " ".join(" ".join(paragraphs(results_of(times), list(CASES.values()))).split())


class Cases(unittest.TestCase):
    def test_each_has_a_label_of_its_own_and_tutti_runs_it(self):
        self.assertEqual(len(CASES), len(read_cases()))
        for case in CASES.values():
            names = [name for each in IMPLEMENTATIONS for name in entries(each, case)]
            self.assertEqual(len(names), len(set(names)), case.label)
            self.assertEqual(Row(Results(), case).tutti.launcher, "tutti")


class Regimes(unittest.TestCase):
    def test_the_regime_that_all_have_met_is_taken(self):
        result = compare({"a": [Sample(1, NEAR)] * 5 + [Sample(4, FAR)], "b": [Sample(8, FAR)]})
        self.assertEqual(result.medians, {"a": 4, "b": 8})

    def test_a_sample_during_which_the_cpus_moved_is_left_out(self):
        result = compare({"a": [Sample(1, NEAR), Sample(3, NEAR), Sample(9, (70, 300))]})
        self.assertEqual(result.medians, {"a": 2})


class Judgements(unittest.TestCase):
    def test_against_the_best_peer(self):
        for tutti, loop, expected in [
            (0.7, 0.5, "2x; 1.3x: met"),
            (1.0, 0.5, "missed; 1.3x: met"),
            (1.1, 1.0, "floor; 1.3x: missed"),
            (1.45, 2.0, "missed; 1.3x: missed"),  # a peer beats this loop
            (1.5, 1.4, "slower; 1.3x: missed"),
        ]:
            times = {"tutti": tutti, "line_ring": loop, "mpich": 9, "impi": 1.4}
            result = row("pingpong/8", **{name: Sample(time, NEAR) for name, time in times.items()})
            self.assertEqual((result.best, result.judgement()), ("impi", expected))

    def test_a_peer_from_another_regime_is_not_compared(self):
        result = row("pingpong/40k", tutti=Sample(1.04, NEAR), mpich=Sample(1, NEAR), impi=Sample(0.5, FAR))
        self.assertEqual(result.judgement(), "missed (a peer is missing)")

    def test_against_the_socket(self):
        times = {"tutti": 6, "mpich-ofi": 7, "socket/8": 5}
        result = Row(results_of({"hosts:pingpong/8": times}), CASES["hosts:pingpong/8"])
        self.assertEqual(result.judgement(), "missed")

    def test_a_floor_is_so_many_operations_of_its_fastest_loop(self):
        result = row("fetch-add", tutti=2.2, impi=3, line_ring=1, line_turns=1.5)
        self.assertEqual((result.floor(), result.judgement()), (2, "floor"))
        times = {"tutti": 2, "impi": 3, "deliver/64k": 128, "deliver/64k/nt": 64}
        result = Row(results_of({"stream/1k": times}), CASES["stream/1k"])
        self.assertEqual((result.floor(), result.judgement()), (1, "missed"))

    def test_each_abi_has_its_verdict(self):
        text = report({"dup": {"tutti": 1, "tutti-mpich": 1.5, "tutti-openmpi": 3, "impi": 2}})
        self.assertIn("| dup | 1.00 | 1.50 | 3.00 | 2.00 | 2x, missed, slower |", text)

    def test_threads_are_held_against_their_twins(self):
        text = report(
            {
                "self/multiple@1": {"tutti": 0.036, "tutti:self": 0.02},
                "alone/multiple@1": {"tutti": 0.034, "tutti:alone": 0.02},
                "threads/2/multiple@1": {"tutti": 1.2, "tutti:threads/1/multiple": 1},
            }
        )
        self.assertIn("to a call | 1 of 2 | `self/multiple@1` |", text)
        self.assertIn("for each other | 1 of 1 | |", text)

    def test_figures(self):
        self.assertEqual([figure(x) for x in (0.007123, 13.44, 61234)], ["0.00712", "13.4", "61,200"])


def shmem_times(ratio):
    cases = [case for case in CASES.values() if case.face == "shmem"]
    return {case.label: {"tutti-shmem": Sample(1), "oshmem": Sample(ratio(case))} for case in cases}


class OtherFaces(unittest.TestCase):
    def test_five_families_weigh_the_same_and_mpi_is_apart(self):
        times = shmem_times(lambda case: 96 if case.family == "locks" else 3)
        text = report({"barrier": {"tutti": 1, "mpich": 1000}, **times})
        self.assertIn("| 28 of 28 | 6.00x | 4x: met |", text)
        self.assertIn("Slower than the best peer: nowhere.", text)

    def test_a_slower_case_is_named(self):
        text = report(shmem_times(lambda case: {"shmem:add": 0.9, "shmem:lock": 0.97}.get(case.label, 4)))
        self.assertIn("4x: missed | Slower than the best peer: `shmem:add` 0.90x.", text)

    def test_a_part_of_the_list_meets_no_target(self):
        times = shmem_times(lambda case: 9)
        del times["shmem:add"]["oshmem"]
        self.assertIn("| 27 of 28 | 9.00x | 4x: not judged |", report(times))

    def test_a_fortran_call_is_held_against_c_in_its_own_program(self):
        for vendor_in_c, expected in (
            (0.012, "20.0 (+8.0) | +10 ns: met"),
            (0.009, "(+11.0) | +10 ns: missed"),
        ):
            times = {
                "tutti": 0.003,
                "tutti:rank": 0.002,
                "tutti-mpich": 0.02,
                "tutti-mpich:rank": vendor_in_c,
            }
            self.assertIn(expected, report({"fortran:f08-rank@1": times}))

    def test_within_15_percent_or_50_ns_of_each_form_of_mpi(self):
        for dat, mpi, expected in [
            (0.2, 0.1, "0.100 | missed: +100%, +100 ns"),
            (0.2, 0.16, "0.160 | met: +25%, +40 ns"),
            (11.6, 10, "10.0 | missed: +16%, +1,600 ns"),
            (11.6, 10.2, "10.2 | met: +14%, +1,400 ns"),
        ]:
            self.assertIn(
                f"ibarrier | {expected}", report({"dat:barrier": {"tutti-dat": dat, "tutti:ibarrier": mpi}})
            )

    def test_mpi_from_another_regime_is_not_compared(self):
        text = report({"dat:barrier": {"tutti-dat": Sample(1, NEAR), "tutti:barrier": Sample(9, FAR)}})
        self.assertIn("| barrier | 1.00 | barrier | ? |", text)


class Sweeps(unittest.TestCase):
    def test_a_step_is_a_cliff_and_a_slope_is_none(self):
        ladder = [case for case in CASES.values() if case.part == "sweep" and case.kernel == "pingpong"]
        times = {
            c.label: {"tutti": (0.1 + c.size / 1e4) * (2 if 4096 < c.size <= 65536 else 1)} for c in ladder
        }
        cliffs = find_cliffs(results_of(times), ladder)
        self.assertEqual([(c.shorter.size, c.longer.size) for c in cliffs], [(4096, 4104), (65536, 65544)])


class Keeping(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_a_new_run_replaces_only_its_own_samples(self):
        times = {"tutti": Sample(4, NEAR), "mpich": Sample(6, NEAR)}
        results_of({"barrier": times, "split": times}).save(self.folder / "samples.json")
        results = Results.load(self.folder / "samples.json")
        results.forget(TUTTI, CASES["barrier"])
        results.add(CASES["barrier"], "tutti", Sample(2, NEAR))
        self.assertEqual([Row(results, CASES[label]).ratio for label in ("barrier", "split")], [3, 1.5])

    def test_the_page_keeps_its_prose_and_shows_losses(self):
        page = self.folder / "performance.md"
        page.write_text("# Speed\n\nBefore.\n")
        write_page(results_of({"split": {"tutti": 1, "mpich": 7}}), page, self.folder)
        page.write_text(page.read_text() + "\nAfter.\n")
        write_page(results_of({"split": {"tutti": 2, "mpich": 1}}), page, self.folder)
        text = page.read_text()
        self.assertTrue(text.startswith("# Speed\n\nBefore.\n\n<!--") and text.endswith(f"{END}\n\nAfter.\n"))
        self.assertIn("`split` 0.50x", text)
        self.assertNotIn("7.00", text)

    def test_only_a_peer_that_may_win_runs_again(self):
        results = results_of({"split": {"tutti": 99, "mpich": 1, "impi": 2, "openmpi": 3}})
        contest = Contest([], [], 1, Path(), results)
        names = ["tutti", "mpich", "impi", "openmpi", "mvapich"]
        again = [name for name in names if contest.is_worth_repeating(Entry(CASES["split"], name, "split"))]
        self.assertEqual(again, ["tutti", "mpich", "impi", "mvapich"])


class Suites(unittest.TestCase):
    def read(self, suite, output):
        return dict(SUITES[suite].read(output, Path()))

    def test_a_rate_becomes_the_time_for_one_message(self):
        output = "# Size  Bandwidth (MB/s)\n8  400.00\n65536  16384.00\n"
        self.assertEqual(self.read("osu_bw", output), {"8": 0.02, "65536": 4})

    def test_the_slowest_rank_counts(self):
        output = (
            "# Benchmarking PingPong\n  #bytes #repetitions t[usec] Mbytes/sec\n  8 10 0.06 128.00\n"
            "# Benchmarking Barrier\n #repetitions t_min[usec] t_max[usec] t_avg[usec]\n  10 0.1 0.3 0.2\n"
            "# All processes entering MPI_Finalize"
        )
        self.assertEqual(self.read("imb", output), {"pingpong/8": 0.0625, "barrier": 0.3})

    def test_a_wrong_result_gives_no_figure(self):
        melt = "0 108 1.5\n100 108 {}\nLoop time of 0.5 on {} procs for 100 steps with 108 atoms"
        self.assertEqual(self.read("lammps", melt.format(1.501, 2)), {"step": 5000})
        for suite, output in [
            ("lammps", melt.format(1.6, 2)),
            ("lammps", melt.format(1.5, 1)),
            ("osu_latency", "# Size Latency Validation\n8 0.1 Pass\n65536 4.0 Fail\n"),
            ("osu_latency", "# Size Latency\n8 0.1\n"),
            ("imb", "# Benchmarking PingPong\n"),
            ("hpcc", ""),
        ]:
            with self.assertRaises(JobError, msg=output):
                self.read(suite, output)


class Jobs(unittest.TestCase):
    def test_a_silent_job_is_ended(self):
        """It is known by its pidfd, since a busy machine may not even let it print its number in time."""
        spy = unittest.mock.patch("os.pidfd_open", wraps=os.pidfd_open)
        with spy as opened, self.assertRaisesRegex(JobError, "silent"):
            list(run_job(Command(["sleep", "600"], dict(os.environ)), 0.1))
        self.assertFalse(Path("/proc", str(opened.call_args.args[0])).exists())

    def test_a_line_comes_while_the_job_runs(self):
        job = run_job(Command(["sh", "-c", "echo $$; exec sleep 600"], dict(os.environ)), 30)
        with contextlib.closing(job):
            process = Path("/proc", next(job))
            self.assertTrue(process.exists())
        self.assertFalse(process.exists())

    def test_a_failure_comes_with_its_message(self):
        with self.assertRaisesRegex(JobError, "status 3: broken"):
            list(run_job(Command(["sh", "-c", "echo broken >&2; exit 3"], dict(os.environ)), 30))


if __name__ == "__main__":
    unittest.main()
