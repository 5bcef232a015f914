"""Other handlers of the same signals keep working, and other languages get their names."""

import shutil
import signal

from crashes import HERE, VICTIM, CrashTest, at
from support import BUILD, PYTHON

START_MPI = f"import ctypes; ctypes.CDLL('{BUILD}/lib/libmpi_abi.so.1').MPI_Init(None, None)"
FAULTHANDLER = "import faulthandler; faulthandler.enable()"


class Handlers(CrashTest):
    def test_one_that_goes_on(self):
        for when in "before", "after", "chained":
            with self.subTest(when):
                self.assertEqual(self.lines("-n", 2, VICTIM, when, "guarded_store"), [])

    def test_one_that_ends_the_process(self):
        for when in "before", "after":
            with self.subTest(when):
                self.assert_no_report(self.command(VICTIM, when, "null", status=42))

    def test_one_that_passes_the_signal_on(self):
        result = self.command(VICTIM, "chained", "null", status=-signal.SIGSEGV)
        self.assertRegex(self.frames(result), "^  on_fault (.*\n)+" + at("null", "null"))

    def test_pythons(self):
        for steps, reports in ((FAULTHANDLER, START_MPI), 0), ((START_MPI, FAULTHANDLER), 1):
            with self.subTest(steps):
                script = "; ".join([*steps, "ctypes.string_at(0)"])
                errors = self.command(*PYTHON, script, status=-signal.SIGSEGV).stderr
                self.assertRegex(errors, "Fatal Python error(.*\n)+.*in string_at")
                self.assertEqual(errors.count("got SIGSEGV"), reports, errors)


class Languages(CrashTest):
    def build(self, wrapper, compiler, source, *flags):
        if not shutil.which(compiler):
            self.skipTest(f"{compiler} is not installed")
        self.command(
            BUILD / "bin" / wrapper, "-g", f"-I{HERE.parent}", *flags, HERE / source, "-o", "program"
        )
        return self.folder / "program"

    def test_fortran(self):
        program = self.build("mpifort", "gfortran", "heat.f90")
        result = self.command(program, "null", status=-signal.SIGSEGV)
        self.assertIn("Backtrace for this error", result.stderr)
        self.assert_no_report(result)
        frames = self.frames(self.command(program, "bad_rank", status=6))
        self.assertRegex(frames, "^" + at("exchange", "exchange", "heat.f90") + "  heat at")

    def test_cxx(self):
        result = self.command(self.build("mpicxx", "c++", "grid.cpp"), status=-signal.SIGABRT)
        self.assertIn("3 steps", result.stderr)
        self.assertRegex(self.frames(result), at("physics::Grid::relax(int)", "throw", "grid.cpp"))

    def test_address_sanitizer(self):
        program = self.build("mpicc", "cc", "victim.c", "-D_GNU_SOURCE", "-fsanitize=address")
        result = self.command(program, "none", "null", status=1, variables={"ASAN_OPTIONS": "symbolize=0"})
        self.assertIn("AddressSanitizer: SEGV", result.stderr)
        self.assert_no_report(result)
