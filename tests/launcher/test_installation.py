"""The installed commands: the compiler wrappers and `tutti info`."""

import os
import shlex

from support import BUILD, LauncherTest

C_PROGRAM = r"""
#include <mpi.h>
#include <stdio.h>
int main(void) {
    int size;
    MPI_Init(NULL, NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    printf("%s %d\n", GREETING, size);
    return MPI_Finalize();
}
"""
CXX_PROGRAM = "#include <string>\n" + C_PROGRAM.replace("GREETING", "std::string(GREETING).c_str()")
MPICC = BUILD / "bin/mpicc"
TUTTI = BUILD / "bin/tutti"


class Wrappers(LauncherTest):
    def test_an_installation_works_after_a_move(self):
        self.command(os.environ["CMAKE"], "--install", BUILD, "--prefix", self.folder / "first")
        commands = (self.folder / "first").rename(self.folder / "new home, 2") / "bin"
        flags = os.environ["PROGRAM_FLAGS"].split()
        self.environment["TUTTI_CC"] = os.environ["COMPILER"]
        if "clang" in os.environ["COMPILER"]:  # both languages need the sanitizer that the library has
            self.environment["TUTTI_CXX"] = os.environ["COMPILER"].replace("clang", "clang++")
        for wrapper, name, source in (("mpicc", "a.c", C_PROGRAM), ("mpic++", "a.cpp", CXX_PROGRAM)):
            strict = [*flags, "-Wall", "-Werror", '-DGREETING="it\'s $a  b"']
            self.command(commands / wrapper, *strict, "-c", self.write(name, source), "-o", "a b.o")
            self.command(commands / wrapper, *flags, "a b.o", "-o", "program")
            self.assertEqual(self.command("./program").stdout, "it's $a  b 1\n")
            job = self.command(commands / "mpirun", "--bind-to", "core", "-n", 2, "./program")
            self.assertEqual(job.stdout, "it's $a  b 2\n" * 2)
        self.assertIn(
            str(commands.parent / "lib"), shlex.split(self.command(commands / "mpicxx", "-show").stdout)
        )
        self.assertNotIn("missing", self.command(commands / "tutti", "info").stdout)

    def test_queries(self):
        compiling = [f"-I{BUILD}/include"]
        linking = [f"-L{BUILD}/lib", "-Xlinker", "-rpath", "-Xlinker", f"{BUILD}/lib", "-lmpi_abi"]
        for words, expected in (
            (["-show"], ["ccache", "gcc", *compiling, *linking]),
            (["--showme", "-c", 'a "b".c'], ["ccache", "gcc", *compiling, "-c", 'a "b".c']),
            (["-show", "-v"], ["ccache", "gcc", *compiling, "-v"]),
            (["--showme:compile"], compiling),
            (["-showme:link"], linking),
            (["--showme:incdirs"], [f"{BUILD}/include"]),
            (["--showme:libs"], ["mpi_abi"]),
        ):
            result = self.command(MPICC, *words, variables={"TUTTI_CC": "ccache gcc"})
            self.assertEqual(shlex.split(result.stdout), expected)

    def test_who_picks_the_compiler(self):
        for wrapper, suffix, default in (
            ("mpicc", "CC", "cc"),
            ("oshc++", "CXX", "c++"),
            ("mpif90", "FC", "gfortran"),
        ):
            names = [f"{vendor}_{suffix}" for vendor in ("MPICH", "OMPI", "TUTTI")]
            self.environment.update(dict.fromkeys(names, " "))
            ask = [BUILD / "bin" / wrapper, "--showme:command"]
            self.assertEqual(self.command(*ask).stdout, f"{default}\n")
            for name in names:
                self.environment[name] = f"ccache {name}"
                self.assertEqual(self.command(*ask).stdout, f"ccache {name}\n")
            self.assertEqual(self.command(*ask, f"-{suffix.lower()}=mine").stdout, "mine\n")

    def test_the_compiler_may_be_the_wrapper(self):
        variables = {"TUTTI_CC": str(MPICC), "OMPI_CC": str(MPICC), "MPICH_CC": "echo"}
        self.assertIn("a.c", self.command(MPICC, "-c", "a.c", variables=variables).stdout)

    def test_a_missing_compiler(self):
        result = self.command(MPICC, "a.c", variables={"TUTTI_CC": "nonesuch"}, status=127)
        self.assertRegex(result.stderr, "nonesuch.*TUTTI_CC")


class Info(LauncherTest):
    def test_it_lists_what_is_built_in_and_each_setting(self):
        result = self.command(TUTTI, "info", variables={"TUTTI_EAGER_LIMIT": "12345"})
        for pattern in (r"\ATutti \d", r"hwloc \d", "Open MPI .*libmpi.so.40", "allreduce .*rabenseifner"):
            self.assertRegex(result.stdout, pattern)
        self.assertRegex(result.stdout, r"TUTTI_EAGER_LIMIT=12345 \(default: \w+\)\n +\w+")
        self.assertEqual(result.stderr, "")

    def test_it_reports_mistakes(self):
        result = self.command(TUTTI, "info", variables={"TUTTI_EAGRE_LIMIT": "1"})
        self.assertRegex(result.stderr, "TUTTI_EAGRE_LIMIT.*TUTTI_EAGER_LIMIT")
        self.assertIn(
            "lots", self.command(TUTTI, "info", variables={"TUTTI_EAGER_LIMIT": "lots"}, status=1).stderr
        )
        self.assertIn("Usage", self.command(TUTTI, "inf", status=2).stderr)
