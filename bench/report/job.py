"""One running job, whose every line must come within a time limit, so that no peer can stall the run."""

from __future__ import annotations

import contextlib
import os
import select
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Command:
    words: list[str]
    environment: dict[str, str]
    folder: Path | None = None


class JobError(Exception):
    """The job hung, failed or ran on the wrong library."""


def is_ready(descriptor: int, seconds: float) -> bool:
    return bool(select.select([descriptor], [], [], seconds)[0])


def read_lines(descriptor: int, patience: float) -> Iterator[str]:
    pending = b""
    while is_ready(descriptor, patience):
        text = os.read(descriptor, 65536)
        if not text:
            return
        *lines, pending = (pending + text).split(b"\n")
        yield from (line.decode(errors="replace") for line in lines)
    raise JobError(f"silent for {patience:.0f} s")


def stop(process: subprocess.Popen[bytes]) -> None:
    """Asks first: only the launcher knows the ranks that left its process group."""
    for request in (signal.SIGTERM, signal.SIGKILL):
        if process.poll() is None:
            os.killpg(process.pid, request)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(5)


def run_job(command: Command, patience: float) -> Iterator[str]:
    """Yields the lines of its output as they come, and returns as soon as it has exited."""
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        process = subprocess.Popen(
            command.words,
            env=command.environment,
            cwd=command.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=True,
        )
        assert process.stdout
        exited = os.pidfd_open(process.pid)  # Popen.wait polls when given a time-out, which would be timed
        try:
            yield from read_lines(process.stdout.fileno(), patience)
            if not is_ready(exited, patience):
                raise JobError(f"did not exit within {patience:.0f} s")
            if process.wait() != 0:
                errors.seek(0)
                raise JobError(f"exit status {process.returncode}: {' '.join(errors.read(400).split())}")
        finally:
            stop(process)
            process.stdout.close()
            os.close(exited)
