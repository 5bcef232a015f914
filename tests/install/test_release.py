"""The last commit, fetched as a user would, built from nothing, and used once its source is gone."""

import os
import shutil
import subprocess

from newcomer import BUILD, CMAKE, SOURCE, VERSION, NewcomerTest


class Release(NewcomerTest):
    def check_source(self, source, *commands):
        environment = {**self.environment, "CMAKE_BUILD_TYPE": "Debug"}  # the quickest to build
        for command in commands:
            subprocess.run(command, cwd=source, env=environment, check=True, umask=0o022)
        shutil.rmtree(source)
        self.assert_example_runs()

    def test_the_tarball_with_plain_cmake(self):
        self.command(CMAKE, "--build", BUILD, "--target", "dist")
        self.command("tar", "xf", BUILD / f"tutti-{VERSION}.tar.gz")
        self.check_source(
            self.folder / f"tutti-{VERSION}",
            [CMAKE, "-B", "build", "-DBUILD_TESTING=OFF"],
            [CMAKE, "--build", "build", "--parallel", str(os.cpu_count())],
            [CMAKE, "--install", "build", "--prefix", self.prefix],
        )

    def test_a_clone_with_make(self):
        self.command("git", "clone", SOURCE.as_uri(), "clone")
        self.check_source(self.folder / "clone", ["make", "install", f"PREFIX={self.prefix}"])
