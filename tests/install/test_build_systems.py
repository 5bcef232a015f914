"""Outside projects find an installation, although the system has other MPIs."""

from newcomer import VERSION, NewcomerTest, needs

LANGUAGES = ("c", "cpp", "fortran")
LOAD_MODULE = ". /usr/share/modules/init/bash; module use tutti/share/modulefiles; module load tutti"


class BuildSystems(NewcomerTest):
    def setUp(self):
        super().setUp()
        self.install()

    def assert_on_tutti(self, folder, languages):
        """mpiexec would put Tutti under any MPI's program, so each also runs alone."""
        for program in (f"{folder}/hello_{language}" for language in languages):
            self.assertEqual(self.shell(f"{program}; mpiexec -n 2 {program}"), "Tutti 1\nTutti 2\nTutti 2\n")

    @needs("cmake", "ninja", "c++", "gfortran")
    def test_cmake(self):
        self.shell("cmake -B out -G Ninja && cmake --build out && cmake --install out --prefix installed")
        self.assert_on_tutti("installed/bin", LANGUAGES)

    @needs("meson", "c++", "gfortran", "modulecmd")
    def test_meson(self):
        self.shell(f"{LOAD_MODULE}; meson setup out --prefix $PWD/installed && meson install -C out")
        self.assert_on_tutti("installed/bin", LANGUAGES)

    @needs("autoconf")
    def test_autoconf(self):
        self.shell("autoconf && ./configure CC=mpicc && make")
        self.assert_on_tutti(".", ["c"])

    @needs("gfortran")
    def test_pkg_config(self):
        self.variables["PKG_CONFIG_PATH"] = self.prefix / "lib/pkgconfig"
        self.assertEqual(self.shell("pkg-config --modversion tutti"), f"{VERSION}\n")
        self.shell("cc hello.c -o hello_c $(pkg-config --cflags --libs tutti)")
        self.shell("gfortran hello.f90 -o hello_fortran $(pkg-config --cflags --libs tutti-fortran)")
        self.assert_on_tutti(".", ["c", "fortran"])
        self.shell("cc tutti/share/doc/tutti/examples/hash_table.c $(pkg-config --cflags --libs tutti-shmem)")
        self.shell("oshrun -n 2 ./a.out")

    @needs("modulecmd")
    def test_the_module_comes_and_goes(self):
        self.variables["PATH"] = "/usr/bin:/bin"
        show = "echo $PATH $MPI_HOME $PKG_CONFIG_PATH"
        loaded, unloaded = self.shell(f"{LOAD_MODULE}; {show}; module unload tutti; {show}").splitlines()
        self.assertRegex(loaded, f"^{self.prefix}/bin:\\S+ {self.prefix} .*{self.prefix}/lib/pkgconfig")
        self.assertNotIn(str(self.prefix), unloaded)
