"""Runs the built commands as a user would."""

import contextlib
import fcntl
import os
import re
import select
import subprocess
import sys
import tempfile
import termios
import time
import unittest
import uuid
from pathlib import Path

BUILD = Path(os.environ["BUILD"]).resolve()
MPIEXEC = str(BUILD / "bin/mpiexec")
ACTOR = str(BUILD / "tests/bin/launcher_actor")
FIXTURES = BUILD / "tests/fixtures"
PYTHON = [sys.executable, "-S", "-c"]
PATIENCE = 60
SKIPPED = 77
TIMED_OUT = 124


def shell(script):
    return ["sh", "-c", script]


def read_until(fd, text, count=1):
    """What comes from `fd` until `text` has appeared `count` times."""
    seen = b""
    while seen.count(text) < count:
        ready = select.select([fd], [], [], PATIENCE)[0]
        more = os.read(fd, 65536) if ready else b""
        if not more:
            raise AssertionError(f"waited for {text!r}, but got {seen!r}")
        seen += more
    return seen


class LauncherTest(unittest.TestCase):
    """Each test has a folder of its own, and fails if it leaves a process behind."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        self.mark = uuid.uuid4().hex
        self.environment = {**os.environ, "TEST_MARK": self.mark, "TMPDIR": str(self.folder)}

    def tearDown(self):
        self.wait_for_processes(0)

    def processes(self):
        found = []
        for path in Path("/proc").glob("[0-9]*/environ"):
            with contextlib.suppress(OSError):
                if self.mark.encode() in path.read_bytes():
                    found.append(int(path.parent.name))
        return found

    def wait_for_processes(self, count):
        deadline = time.monotonic() + PATIENCE
        while len(self.processes()) > count:
            self.assertLess(time.monotonic(), deadline, f"processes are left: {self.processes()}")
            time.sleep(0.01)

    def command(self, *words, status=0, variables=None, **options):
        options = {"capture_output": True, "text": True, "cwd": self.folder, **options}
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        environment = {**self.environment, **(variables or {})}
        result = subprocess.run(
            list(map(str, words)), env=environment, timeout=PATIENCE, check=False, **options
        )
        if status is not None:
            self.assertEqual(result.returncode, status, f"{words}: {result.stderr}")
        return result

    def mpiexec(self, *words, **options):
        return self.command(MPIEXEC, *words, **options)

    def lines(self, *words, **options):
        """The sorted output of a job that succeeds without a word on standard error."""
        result = self.mpiexec(*words, **options)
        self.assertEqual(result.stderr, "")
        return sorted(result.stdout.splitlines())

    def assert_fails(self, words, status, pattern, **options):
        result = self.mpiexec(*words, status=status, **options)
        own = [line for line in result.stderr.splitlines() if line.startswith("mpiexec: ")]
        self.assertEqual(len(own), 1, result.stderr)
        self.assertRegex(own[0], pattern)
        return result

    def report_at_time_out(self, words, *awaited):
        """A busy machine may need a longer time-out for the job to get to where `awaited` is reported."""
        for seconds in 0.5, 2, 8, 30:
            report = self.assert_fails(["--timeout", seconds, *words], TIMED_OUT, "time-out").stderr
            if all(re.search(pattern, report) for pattern in awaited):
                return report
        self.fail(f"{awaited} is not in:\n{report}")

    def namespaces(self, *kinds):
        """The words that run a command in new ones."""
        unshare = ["unshare", "--map-root-user", *kinds]
        if self.command(*unshare, "true", status=None).returncode != 0:
            self.skipTest("namespaces are not allowed")
        return unshare

    def start(self, *words, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        options = {**pipes, "cwd": self.folder, "env": self.environment, **options}
        job = subprocess.Popen([MPIEXEC, *map(str, words)], **options)
        self.addCleanup(job.__exit__, None, None, None)
        self.addCleanup(job.kill)
        return job

    def start_on_terminal(self, *words):
        """Returns the job and the user's side of its controlling terminal."""
        user, line = os.openpty()
        self.addCleanup(os.close, user)
        self.addCleanup(os.close, line)
        job = self.start(
            *words,
            stdin=line,
            stdout=line,
            stderr=line,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        return job, user

    def write(self, name, content, mode=0o644):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        path.chmod(mode)
        return path
