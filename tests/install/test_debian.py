"""The Debian package. It is unpacked and not installed, since a test leaves the system alone."""

import os

from newcomer import BUILD, CMAKE, VERSION, NewcomerTest, needs


class Debian(NewcomerTest):
    @needs("dpkg-deb", "dpkg-shlibdeps", "file")
    def test_the_package(self):
        config = BUILD / "CPackConfig.cmake"
        quickly = "CPACK_DEBIAN_COMPRESSION_TYPE=none"
        self.command(
            CMAKE.with_name("cpack"), "--config", config, "-B", self.folder, "-D", quickly, umask=0o077
        )
        [package] = self.folder.glob(f"tutti_{VERSION}_*.deb")
        root = self.folder / "root"
        self.command("dpkg-deb", "--raw-extract", package, root, umask=0o022)

        # No script or trigger runs, so the loader's cache and the alternatives stay as they are.
        self.assertEqual(sorted(os.listdir(root / "DEBIAN")), ["control", "md5sums"])
        depends = self.command("dpkg-deb", "--field", package, "Depends").stdout
        self.assertIn("libhwloc", depends)
        self.assertNotIn("mpi", depends)

        for line in self.command("dpkg-deb", "--contents", package).stdout.splitlines():
            mode, owner, _, _, _, name, *target = line.split()
            self.assertEqual(owner, "root/root")
            self.assertRegex(mode, "^(drwxr-xr-x|-rwxr-xr-x|-rw-r--r--|l.*)$", name)
            self.assertRegex(name, "/$|tutti")
            self.assertRegex(name, r"/$|^\./opt/tutti/|^\./usr/(bin|share|lib/pkgconfig)/")
            if target and target[-1].startswith("/"):
                self.assertTrue((root / target[-1][1:]).exists(), line)
        self.assertEqual(os.readlink(root / "usr/bin/mpicc.tutti"), "/opt/tutti/bin/mpicc")
        self.assertIn("prefix=/opt/tutti\n", (root / "usr/lib/pkgconfig/tutti.pc").read_text())
        for registry in root.glob("opt/tutti/etc/tutti/dat.conf"):
            self.assertIn(' "/opt/tutti/lib/', registry.read_text())

        (root / "opt/tutti").rename(self.prefix)
        self.assert_example_runs()
