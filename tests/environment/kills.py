"""Kills a random process of a job at a random moment: nothing may hang, survive or stay behind.

Usage: kills.py BUILD_FOLDER FIRST_SEED COUNT [LAUNCHER WORD...]
KILLS_PHASE=start-up aims all kills at that phase.
A seed gives the job, the kind of victim and the delay. What the job has done by then is up to the machine.
"""

import collections
import contextlib
import ctypes
import itertools
import os
import random
import select
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BUILD = Path(sys.argv[1]).resolve()
LAUNCHER = sys.argv[4:] or [BUILD / "bin/mpiexec"]
TOUR = BUILD / "tests/bin/environment_tour"
STOPS = ["messages", "collectives", "windows", "file", "symmetric", "spawn"]
MARKS = [b"", b"started\n", b"finalizing\n"]
PHASES = ["start-up", "traffic", "finalize"]
AIM = os.environ.get("KILLS_PHASE")
TOO_LATE = "too late, and not counted"
PATIENCE = 30
PR_SET_CHILD_SUBREAPER = 36


def descendants(parent):
    """Parents come before their children."""
    children = []
    with contextlib.suppress(OSError):
        for task in Path(f"/proc/{parent}/task").iterdir():
            children += map(int, (task / "children").read_text().split())
    return children + [process for child in children for process in descendants(child)]


def kill(process):
    """A descriptor cannot come to name a stranger, as an id can. Returns whether it was still ours."""
    with contextlib.suppress(ProcessLookupError):
        handle = os.pidfd_open(process)
        try:
            if process in descendants(os.getpid()):
                signal.pidfd_send_signal(handle, signal.SIGKILL)
                return True
        finally:
            os.close(handle)
    return False


def name_of(process):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{process}/comm").read_text().strip()
    return ""


def choose_victims(chance, kind):
    family = descendants(os.getpid())
    ranks = [process for process in family if name_of(process) == TOUR.name[:15]]
    launchers = [process for process in family if process not in ranks]
    if kind == "all launchers":
        return launchers
    among = (ranks if kind == "rank" else launchers) or family
    return chance.sample(among, min(1, len(among)))


def read_until(pipe, mark):
    """With no mark, it reads to the end."""
    seen = b""
    while mark is None or mark not in seen:
        assert select.select([pipe], [], [], PATIENCE)[0], f"the job hangs, having said {seen!r}"
        more = os.read(pipe.fileno(), 65536)
        if not more:
            break
        seen += more
    return seen


def reap_orphans():
    deadline = time.monotonic() + PATIENCE
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                assert time.monotonic() < deadline, "processes have survived"
                time.sleep(0.002)


def start(ranks, stops, folder):
    return subprocess.Popen(
        [*LAUNCHER, "-n", str(ranks), TOUR, *stops] if ranks else [TOUR, *stops],
        cwd=folder,
        env={**os.environ, "TMPDIR": folder, "TUTTI_FILE_SYNC_ON_CLOSE": "off"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )


def time_phases(stops, folder):
    """How long each phase of an undisturbed job takes."""
    with start(3, stops, folder) as job:
        said, times = b"", [time.monotonic()]
        for mark in [*MARKS[1:], None]:
            said += b"" if mark and mark in said else read_until(job.stdout, mark)
            times.append(time.monotonic())
    assert (job.returncode, said) == (0, b"started\nfinalizing\nok\n"), said
    return [end - begin for begin, end in zip(times, times[1:])]


def try_seed(seed, stops, lengths, folder):
    """Returns what happened, for the tally."""
    chance = random.Random(seed)
    ranks = chance.choice([0, 1, 2, 2, 3, 3, 5, 8])  # 0: without a launcher
    phase = PHASES.index(AIM) if AIM else chance.choice([0, 1, 1, 2])
    kind = chance.choice(["rank", "rank", "rank", "launcher", "launcher", "all launchers"])
    job = start(ranks, chance.sample(stops, len(stops)), folder)
    said = read_until(job.stdout, MARKS[phase])
    time.sleep(chance.random() * lengths[phase])
    has_hit = [kill(victim) for victim in choose_victims(chance, kind)]
    said += read_until(job.stdout, None)
    job.stdout.close()
    status = job.wait(PATIENCE)
    reap_orphans()
    assert status != 0 or b"ok\n" in said, f"the job claims success, having said {said!r}"
    assert status == 0 or any(has_hit), f"the job failed by itself, having said {said!r}"
    assert b" got SIG" not in said and b"deadlock" not in said, f"a false cause is given: {said!r}"
    assert os.listdir(folder) == ["data"], f"files are left: {os.listdir(folder)}"
    lengths[phase] *= 1.02 if status else 0.85  # so that most kills hit, and some come at the very end
    return f"{PHASES[phase]}, {kind}" if status else TOO_LATE


def main():
    assert ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
    stops = [stop for stop in STOPS if stop != "spawn" or not sys.argv[4:]]
    shared_files = set(Path("/dev/shm").glob("*tutti*"))
    tally = collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "data").touch()
        lengths = time_phases(stops, folder)
        for seed in itertools.count(int(sys.argv[2])):
            if sum(tally.values()) - tally[TOO_LATE] == int(sys.argv[3]):
                break
            try:
                tally[try_seed(seed, stops, lengths, folder)] += 1
            except (AssertionError, subprocess.TimeoutExpired) as fault:
                left = descendants(os.getpid())
                print(f"seed {seed}: {fault}; left: {[name_of(process) for process in left]}", flush=True)
                tally["FAULTS"] += 1
                for process in left:
                    kill(process)
                reap_orphans()
    for outcome, count in sorted(tally.items()):
        print(f"{count:5} {outcome}")
    assert set(Path("/dev/shm").glob("*tutti*")) == shared_files
    return 1 if tally["FAULTS"] else 0


if __name__ == "__main__":
    sys.exit(main())
