"""A user who is not root, has set nothing up, and works in a copy of project/."""

import os
import pwd
import shutil
import unittest
from pathlib import Path

from support import BUILD, LauncherTest

SOURCE = Path(__file__).resolve().parents[2]
CMAKE = Path(os.environ["CMAKE"])
VERSION = os.environ["VERSION"]
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


def needs(*commands):
    missing = [command for command in commands if not shutil.which(command, path=SYSTEM_PATH)]
    return unittest.skipIf(missing, f"not installed: {missing}")


class NewcomerTest(LauncherTest):
    def setUp(self):
        super().setUp()
        for path in Path(__file__).with_name("project").iterdir():
            self.write(path.name, path.read_bytes())  # readable to all, whatever the checkout's modes are
        self.folder.chmod(0o777)
        self.prefix = self.folder / "tutti"
        self.variables = {"PATH": SYSTEM_PATH, "HOME": self.folder}

    def install(self):
        """The installation is moved afterwards, so that no path in it can be right by luck."""
        self.command(CMAKE, "--install", BUILD, "--prefix", self.folder / "elsewhere", umask=0o022)
        (self.folder / "elsewhere").rename(self.prefix)
        self.variables["PATH"] = f"{self.prefix}/bin:{SYSTEM_PATH}"

    def shell(self, script, **options):
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            options.update(user=nobody.pw_uid, group=nobody.pw_gid, extra_groups=[])
        assignments = [f"{name}={value}" for name, value in self.variables.items()]
        result = self.command(
            "env", "-i", f"TEST_MARK={self.mark}", *assignments, "bash", "-ec", script, status=None, **options
        )
        self.assertEqual(result.returncode, 0, f"{script}\n{result.stdout}{result.stderr}")
        return result.stdout

    def assert_example_runs(self):
        self.shell("tutti/bin/mpicc tutti/share/doc/tutti/examples/poisson.c -o poisson -lm")
        self.assertIn("right", self.shell("tutti/bin/mpiexec -n 3 ./poisson 30"))
