"""Help, profilers and debuggers. tests/environment runs ranks under Valgrind."""

import re

from newcomer import SOURCE, VERSION, NewcomerTest, needs


class Tools(NewcomerTest):
    def setUp(self):
        super().setUp()
        self.install()

    def test_the_example(self):
        self.assert_example_runs()

    def test_the_changelog_starts_with_this_version(self):
        self.assertEqual(re.search(r"^## (\S+)", (SOURCE / "CHANGELOG.md").read_text(), re.M)[1], VERSION)

    @needs("help2man")
    def test_each_command_has_help_and_a_page_with_every_flag(self):
        for command in (self.prefix / "bin").iterdir():
            text = self.shell(f"{command.name} --help")
            page = (self.prefix / f"share/man/man1/{command.name}.1").read_text()
            page = re.sub(r"\\f.|\\[,/&]|\\", "", page)
            self.assertRegex(text, f"^Usage: {command.resolve().name} ")
            for flag in re.findall(r"(?<=\s)--?\w[\w:-]*", text):
                self.assertIn(flag, page, command.name)

    def check_tool(self, vendor):
        self.shell(f"mpicc{vendor} -shared -fPIC tool.c -o tool.so")
        for compiler, source in (("mpicc", "hello.c"), ("mpifort", "hello.f90")):
            self.shell(f"{compiler}{vendor} {source} -o hello")
            output = self.shell("mpiexec -n 3 -x LD_PRELOAD=$PWD/tool.so ./hello 2>&1 >/dev/null")
            self.assertRegex(output, r"(?s)^3 barriers on .*Tutti")

    @needs("gfortran")
    def test_a_pmpi_tool(self):
        self.check_tool("")

    @needs("mpicc.openmpi", "gfortran")
    def test_a_pmpi_tool_of_open_mpi(self):
        self.check_tool(".openmpi")

    @needs("mpicc.mpich", "gfortran")
    def test_a_pmpi_tool_of_mpich(self):
        self.check_tool(".mpich")

    @needs("gdb")
    def test_a_rank_under_gdb(self):
        self.shell("mpicc -g hello.c -o hello")
        typed = "break MPI_Barrier\nrun\nframe function main\nprint size\ncontinue\nquit\n"
        output = self.shell("mpiexec -n 1 gdb -q ./hello : -n 2 ./hello", input=typed)
        self.assertIn("$1 = 3", output)
        self.assertEqual(output.count("Tutti 3\n"), 3)
